import type { SourceKind } from "../source.ts";
import { bodyfile, mftecmd } from "./exports.ts";
import { disk, ntfsVolume, otherVolume } from "./images.ts";
import { boot, mft } from "./streams.ts";

export const kinds: SourceKind[] = [boot, mft, mftecmd, bodyfile, ntfsVolume, disk, otherVolume];
