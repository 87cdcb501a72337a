// Runs the game of src/lib.rs, and draws the textures that it uploads.
// The query may have `assets=URL` and `level=NAME`.

import init, { Game } from "./lip_web_page.js";

const COLUMNS = 5;
const GAP = 8;
// The streamer asks for finer mips only in the frames after a texture has come.
const CALM_FRAMES = 5;
const [levels, bar, status, canvas] = ["levels", "bar", "status", "wall"].map((id) => document.getElementById(id));
const cell = canvas.width / COLUMNS;

/** Keeps an image for each mip level, and draws the finest of each texture in a grid. */
class Wall {
  #textures = new Map();
  #hasChanged = false;

  create(id, width, height) {
    this.#textures.set(id, { width, height, levels: [], shown: null });
  }

  upload(id, level, y, width, rgba) {
    const { height, levels } = this.#textures.get(id);
    levels[level] ??= new OffscreenCanvas(width, Math.max(1, height >> level));
    levels[level].getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(rgba), width), 0, y);
  }

  show(id, level) {
    const texture = this.#textures.get(id);
    texture.shown = texture.levels[level];
    this.#hasChanged = true;
  }

  destroy(id) {
    this.#textures.delete(id);
    this.#hasChanged = true;
  }

  draw() {
    const images = [...this.#textures.keys()].sort().map((id) => this.#textures.get(id).shown).filter(Boolean);
    if (this.#hasChanged) {
      this.#hasChanged = false;
      canvas.height = Math.ceil(images.length / COLUMNS) * cell;
      images.forEach((image, index) => {
        const scale = (cell - GAP) / Math.max(image.width, image.height);
        const [x, y] = [(index % COLUMNS) * cell, Math.floor(index / COLUMNS) * cell];
        canvas.getContext("2d").drawImage(image, x, y, image.width * scale, image.height * scale);
      });
    }
    return images.length;
  }
}

function report(state, text) {
  status.dataset.state = state;
  if (status.textContent !== text) status.textContent = text;
}

async function play() {
  const query = new URLSearchParams(location.search);
  await init();
  const game = await Game.open(query.get("assets") ?? "");
  const wall = new Wall();
  levels.append(...game.levels().map((name) => new Option(name)));
  const first = query.get("level") ?? levels.value;
  levels.value = first;
  game.enter(first);
  let calmFrames = 0;
  levels.onchange = () => {
    calmFrames = 0;
    report("loading", "");
    game.enter(levels.value);
  };

  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(2)} MB`;
  for (;;) {
    await new Promise(requestAnimationFrame);
    // A level that has failed says so until another is chosen.
    if (status.dataset.state === "failed") continue;
    try {
      bar.value = game.frame(wall, cell);
      const fetched = `${megabytes(game.bytes_received())} of ${megabytes(game.archive_size())}`;
      calmFrames = bar.value === 1 && game.is_settled() ? calmFrames + 1 : 0;
      report(calmFrames >= CALM_FRAMES ? "ready" : "loading", `${wall.draw()} textures, after fetching ${fetched}`);
    } catch (error) {
      report("failed", error.message);
    }
  }
}

play().catch((error) => report("failed", error.message));
