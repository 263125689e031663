import { defineLayout } from "../../formats/table/layout.ts";

const url = ["text", "URL"] as const;
const title = ["text", "Title", "URL Title", "Page Title"] as const;
const browser = ["text", "Web Browser", "Browser"] as const;
const transition = ["text", "Visit Type", "Transition"] as const;

export const VISITS = defineLayout({
  name: "browser history",
  required: {
    url,
    time: [
      "time",
      "Visit Time",
      "Visit Time (UTC)",
      "Visit Time UTC",
      "Visit Date",
      "Visited On",
      "Last Visit Time",
      "Last Visit Date",
    ],
  },
  optional: { title, browser, transition },
});

/** A proxy's log also has a time and an address, but no title. */
export const PAGES = defineLayout({
  name: "browser history",
  required: { url, title, time: ["time", "Timestamp", "Timestamp (UTC)", "Date Time", "Time"] },
  optional: { browser, transition },
});
