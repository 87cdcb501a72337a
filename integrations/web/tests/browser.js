// Headless Chromium. CHROMIUM names another browser's program.

import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

/** Starts a browser, and has `after` close it. */
export async function launchBrowser(after) {
  const executablePath = process.env.CHROMIUM ?? execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  after(() => browser.close());
  return browser;
}
