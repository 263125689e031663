// The exports that we read. Each lists only the columns that are used.
import { defineLayout } from "../../formats/table/layout.ts";

export const PECMD = defineLayout({
  name: "PECmd",
  required: {
    executable: ["text", "ExecutableName"],
    hash: ["text", "Hash"],
    runCount: ["integer", "RunCount"],
    run0: ["time", "LastRun"],
  },
  optional: {
    run1: ["time", "PreviousRun0"],
    run2: ["time", "PreviousRun1"],
    run3: ["time", "PreviousRun2"],
    run4: ["time", "PreviousRun3"],
    run5: ["time", "PreviousRun4"],
    run6: ["time", "PreviousRun5"],
    run7: ["time", "PreviousRun6"],
    serial0: ["text", "Volume0Serial"],
    serial1: ["text", "Volume1Serial"],
    files: ["text", "FilesLoaded"],
    failed: ["boolean", "ParsingError"],
  },
});

export const PECMD_TIMELINE = defineLayout({
  name: "PECmd timeline",
  required: { time: ["time", "RunTime"], path: ["text", "ExecutableName"] },
});

export const APP_COMPAT_CACHE = defineLayout({
  name: "AppCompatCacheParser",
  required: {
    position: ["integer", "CacheEntryPosition"],
    path: ["text", "Path"],
    modified: ["time", "LastModifiedTimeUTC"],
  },
});

export const AMCACHE_FILES = defineLayout({
  name: "AmcacheParser",
  required: {
    time: ["time", "FileKeyLastWriteTimestamp", "FileIDLastWriteTimestamp"],
    sha1: ["text", "SHA1"],
    path: ["text", "FullPath"],
  },
  optional: {
    size: ["integer", "Size", "FileSize"],
    publisher: ["text", "CompanyName"],
    product: ["text", "ProductName"],
    originalName: ["text", "OriginalFileName"],
    osComponent: ["boolean", "IsOsComponent"],
    created: ["time", "Created"],
    modified: ["time", "LastModifiedStore"],
  },
});

export const AMCACHE_DRIVERS = defineLayout({
  name: "AmcacheParser drivers",
  required: {
    path: ["text", "KeyName"],
    time: ["time", "KeyLastWriteTimestamp"],
    sha1: ["text", "DriverId"],
    inBox: ["boolean", "DriverInBox"],
  },
  optional: { publisher: ["text", "DriverCompany"], product: ["text", "Product"] },
});

export const RECMD = defineLayout({
  name: "RECmd",
  required: {
    hivePath: ["text", "HivePath"],
    hiveType: ["text", "HiveType"],
    keyPath: ["text", "KeyPath"],
    name: ["text", "ValueName"],
    type: ["text", "ValueType"],
    data: ["text", "ValueData"],
    written: ["time", "LastWriteTimestamp"],
  },
  optional: {
    data2: ["text", "ValueData2"],
    data3: ["text", "ValueData3"],
    deleted: ["boolean", "Deleted"],
  },
});

const LINK = {
  created: ["time", "TargetCreated"],
  modified: ["time", "TargetModified"],
  accessed: ["time", "TargetAccessed"],
  size: ["integer", "FileSize"],
  relativePath: ["text", "RelativePath"],
  attributes: ["text", "FileAttributes"],
  driveType: ["text", "DriveType"],
  serial: ["text", "VolumeSerialNumber"],
  label: ["text", "VolumeLabel"],
  localPath: ["text", "LocalPath"],
  share: ["text", "NetworkPath"],
  suffix: ["text", "CommonPath"],
  idListPath: ["text", "TargetIDAbsolutePath"],
  arguments: ["text", "Arguments"],
  machine: ["text", "MachineID"],
} as const;

export const LECMD = defineLayout({
  name: "LECmd",
  required: { file: ["text", "SourceFile"], flags: ["text", "HeaderFlags"] },
  optional: LINK,
  without: ["AppId"],
});

export const JLECMD = defineLayout({
  name: "JLECmd",
  required: { ...LECMD.required, appId: ["text", "AppId"] },
  optional: {
    ...LINK,
    path: ["text", "Path"],
    opened: ["time", "LastModified"],
    pinned: ["boolean", "PinStatus"],
  },
});

/** The `data_type` of an event in a plaso timeline. */
export const EVENT_ROW = "windows:evtx:record";

export const PLASO = defineLayout({
  name: "plaso json_line",
  required: {
    type: ["text", "data_type"],
    meaning: ["text", "timestamp_desc"],
    microseconds: ["big", "timestamp"],
  },
  optional: {
    exact: ["raw", "date_time"],
    file: ["text", "display_name"],
    parser: ["text", "parser"],
    path: ["text", "path", "binary_path"],
    executable: ["text", "executable"],
    hash: ["raw", "prefetch_hash"],
    runCount: ["raw", "run_count", "number_of_executions"],
    files: ["raw", "mapped_files"],
    serials: ["raw", "volume_serial_numbers"],
    keyPath: ["text", "key_path"],
    values: ["raw", "values"],
    entries: ["raw", "entries"],
    configuration: ["text", "configuration"],
    imagePath: ["text", "image_path"],
    serviceDll: ["text", "service_dll"],
    start: ["text", "start_type"],
    serviceType: ["text", "service_type"],
    account: ["text", "object_name"],
    index: ["raw", "entry_index"],
    sid: ["text", "user_identifier", "user_sid"],
    valueName: ["text", "value_name"],
    deviceName: ["text", "device_display_name"],
    localPath: ["text", "local_path"],
    networkPath: ["text", "network_path"],
    environmentPath: ["text", "env_var_location"],
    relativePath: ["text", "relative_path"],
    arguments: ["text", "command_line_arguments"],
    size: ["raw", "file_size"],
    attributes: ["raw", "file_attribute_flags"],
    driveType: ["raw", "drive_type"],
    serial: ["raw", "drive_serial_number"],
    label: ["text", "volume_label"],
    pinStatus: ["raw", "pin_status"],
  },
});
