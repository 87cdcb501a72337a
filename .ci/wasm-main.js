// Runs the `main` of a wasm module that imports nothing. A panic traps, which fails the process.
const bytes = require("node:fs").readFileSync(process.argv[2]);
process.exitCode = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.main(0, 0);
