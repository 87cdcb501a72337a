// Makes art for the page from Neverball's data: each level becomes a glTF file that has
// the level's picture and the textures of its materials.
//
// usage: node neverball-levels.js DATA OUT

import fs from "node:fs";
import path from "node:path";

const [data, out] = process.argv.slice(2);

const SETTINGS = `[[rule]]
files = "*"
texture = { format = "plain", max-size = 256 }
unit = { compression = "zstd" }
`;

/** The images that a compiled level names. */
function imagesOf(level) {
  const text = fs.readFileSync(path.join(data, level), "latin1");
  const materials = [...text.matchAll(/mtrl\/[\w-]+/g)].flatMap(([name]) => [`textures/${name}.png`, `textures/${name}.jpg`]);
  const names = new Set([...(text.match(/shot-[\w/-]+\.jpg/) ?? []), ...materials]);
  return [...names].filter((name) => fs.existsSync(path.join(data, name)));
}

function write(name, content) {
  fs.mkdirSync(path.dirname(path.join(out, name)), { recursive: true });
  fs.writeFileSync(path.join(out, name), content);
}

write("lip-cook.toml", SETTINGS);
for (const [, set] of fs.readFileSync(path.join(data, "sets.txt"), "utf8").matchAll(/^set-(\w+)\.txt/gm)) {
  const levels = fs.readFileSync(path.join(data, `set-${set}.txt`), "utf8").match(/^map-\S+\.sol/gm);
  levels.forEach((level, index) => {
    const images = imagesOf(level);
    images.forEach((name) => write(name, fs.readFileSync(path.join(data, name))));
    const model = {
      asset: { version: "2.0", copyright: "The Neverball authors, GPL 2 or later" },
      images: images.map((name) => ({ uri: `../${name}` })),
      textures: images.map((_, source) => ({ source })),
      materials: images.map((name, index) => ({ name, pbrMetallicRoughness: { baseColorTexture: { index } } })),
    };
    write(`${set}/${String(index + 1).padStart(2, "0")}-${path.basename(level, ".sol")}.gltf`, JSON.stringify(model));
  });
}
