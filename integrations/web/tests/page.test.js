// The example page in headless Chromium. Run `build` first.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { launchBrowser } from "./browser.js";
import { host } from "./host.js";

const target = path.join(import.meta.dirname, "../target");
const site = path.join(target, "site");
const segments = fs.readdirSync(site).filter((name) => name.startsWith("game.lipa"));
const archiveSize = segments.reduce((sum, name) => sum + fs.statSync(path.join(site, name)).size, 0);

const browser = await launchBrowser(after);

/** Opens a page, and returns it once its level is there or has failed. */
async function visit(url) {
  const page = await browser.newPage({ viewport: { width: 1000, height: 720 } });
  await page.goto(url);
  await settle(page);
  return page;
}

const settle = (page) => page.waitForSelector('#status:not([data-state="loading"])', { timeout: 60_000 });
const statusOf = (page) => page.textContent("#status");
const bytesOf = (requests) => requests.reduce((sum, request) => sum + request.bytes, 0);
const startOf = (request) => Number(request.range.match(/\d+/)[0]);

async function choose(page, level) {
  await page.selectOption("#levels", level);
  await settle(page);
}

/** A hash of each texture's square on the canvas. */
const squaresOf = (page) =>
  page.evaluate(() => {
    const canvas = document.getElementById("wall");
    const hashes = [];
    for (let y = 0; y < canvas.height; y += 192) {
      for (let x = 0; x < canvas.width; x += 192) {
        hashes.push(canvas.getContext("2d").getImageData(x, y, 192, 192).data.reduce((hash, byte) => (hash * 31 + byte) | 0, 0));
      }
    }
    return hashes.filter((hash) => hash !== 0);
  });

let firstLevel;

test("the first level appears after under a tenth of the archive", async (t) => {
  const { url, requests } = await host(t, site);
  const page = await visit(url);
  await page.screenshot({ path: path.join(target, "first-level.png") });
  t.diagnostic(`${bytesOf(requests)} of ${archiveSize} bytes, in ${requests.length} requests`);
  const { images } = JSON.parse(fs.readFileSync(path.join(target, "art/easy/01-easy.gltf")));
  assert.match(await statusOf(page), new RegExp(`^${images.length} textures`));
  assert.equal(await page.$eval("#bar", (bar) => bar.value), 1);
  assert.ok(segments.length > 1 && bytesOf(requests) < archiveSize / 10);
  firstLevel = await squaresOf(page);
  assert.equal(new Set(firstLevel).size, images.length);

  await choose(page, "easy/03-coins.gltf");
  assert.notDeepEqual(await squaresOf(page), firstLevel);
  await choose(page, "easy/01-easy.gltf");
  assert.deepEqual(await squaresOf(page), firstLevel);
});

test("a dropped connection is got over, from the byte that was reached", async (t) => {
  const cut = [];
  const cutAfter = (request) => {
    const [first, last] = request.range?.match(/\d+/g).map(Number) ?? [0, 0];
    return last - first > 10_000 && cut.length < 6 && cut.push(request) ? 5000 : undefined;
  };
  const { url, requests } = await host(t, site, { cutAfter });
  assert.deepEqual(await squaresOf(await visit(url)), firstLevel);
  assert.equal(cut.length, 6);
  assert.ok(cut.some((dropped) => requests.some((it) => it.url === dropped.url && startOf(it) === startOf(dropped) + 5000)));
});

test("a slow host has several ranges asked of it at once, and the bar moves meanwhile", async (t) => {
  const { url, requests } = await host(t, site, { delay: 500 });
  const page = await browser.newPage();
  await page.addInitScript(() => {
    window.shares = [];
    new MutationObserver(([{ target }]) => window.shares.push(target.value)).observe(document, { subtree: true, attributeFilter: ["value"] });
  });
  await page.goto(url);
  await settle(page);
  assert.deepEqual(await squaresOf(page), firstLevel);
  assert.ok((await page.evaluate(() => window.shares)).some((share) => share > 0 && share < 1));
  assert.ok(requests.slice(-8).some((request) => request.beside >= 2));
});

test("another origin streams, though it hides its ranges and compresses what it may", async (t) => {
  const assets = await host(t, site, { directives: "add_header Access-Control-Allow-Origin *; gzip on; gzip_types *;" });
  const { url } = await host(t, site);
  assert.deepEqual(await squaresOf(await visit(`${url}?assets=${assets.url}`)), firstLevel);
  assert.ok(bytesOf(assets.requests) < archiveSize / 10);
});

test("a host that ignores ranges has its files fetched whole", async (t) => {
  const { url } = await host(t, site, { directives: "max_ranges 0;" });
  assert.deepEqual(await squaresOf(await visit(url)), firstLevel);
});

test("a segment that came whole joins one that streams", async (t) => {
  const { url } = await host(t, site, { directives: "location = /game.lipa.1 { max_ranges 0; }" });
  assert.deepEqual(await squaresOf(await visit(url)), firstLevel);
});

test("an archive that is absent or forbidden to the page says so, without its token", async (t) => {
  const { url } = await host(t, site, { directives: "location /spa { try_files $uri /index.html; }" });
  const other = await host(t, site);
  for (const [assets, message] of [
    ["absent", /^absent\/game.lipa: the server answered 404/],
    ["spa", /^spa\/game.lipa: the server sent a web page in its place/],
    [other.url.replace("//", "//me:secret@"), /no URL with a password/],
    [other.url, /game.lipa: the connection has failed, or CORS forbids/],
  ]) {
    const status = await statusOf(await visit(`${url}?assets=${encodeURIComponent(`${assets}?key=secret`)}`));
    assert.match(status, message);
    assert.doesNotMatch(status, /secret/);
  }
});

test("an archive that is replaced during play is not mixed with the old one", async (t) => {
  const copy = path.join(target, "replaced");
  fs.cpSync(site, copy, { recursive: true });
  t.after(() => fs.rmSync(copy, { recursive: true }));
  const page = await visit((await host(t, copy)).url);
  segments.forEach((name) => fs.utimesSync(path.join(copy, name), 1, 1));
  await choose(page, "easy/03-coins.gltf");
  assert.match(await statusOf(page), /has changed on the server/);
});
