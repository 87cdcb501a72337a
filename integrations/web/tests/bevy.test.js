// Bevy's plugin in headless Chromium. `.ci/bevy browser` builds what it loads, and runs it.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { launchBrowser } from "./browser.js";
import { host } from "./host.js";

const site = path.join(import.meta.dirname, "../../bevy/target/site");

test("a Bevy app reads only the ranges of its assets from an archive and its patch", async (t) => {
  const server = await host(t, site);
  const page = await (await launchBrowser((close) => t.after(close))).newPage();
  await page.goto(server.url);
  const [kept, patched, missing] = await page.evaluate(async () => {
    const { default: init, Game } = await import("./bevy_lip_browser.js");
    await init();
    const game = new Game(["game.lipa", "patches/patch.lipa?token=1"], ["kept.txt", "patched.txt", "patchd.txt"]);
    for (let frame = 0; frame < 3000; frame++) {
      const texts = game.update();
      if (texts) return texts;
      await new Promise(requestAnimationFrame);
    }
    throw new Error("the texts have not loaded");
  });

  assert.deepEqual([kept, patched], ["base\n", "patch\n"]);
  assert.match(missing, /patchd.txt is in no mount\n {2}the nearest name is "patched.txt"/);
  const fetched = server.requests.reduce((sum, request) => sum + request.bytes, 0);
  t.diagnostic(`${fetched} bytes in ${server.requests.length} requests`);
  assert.ok(fetched < fs.statSync(path.join(site, "game.lipa")).size / 20);
});
