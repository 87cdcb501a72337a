// nginx on loopback, behind a relay that notes each request and can spoil its answer.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * Serves `root` until the test ends.
 *
 * `directives` go to nginx. `delay` is added to each answer, in milliseconds. `cutAfter` gets each
 * request, and may return the number of bytes after which its connection is dropped.
 */
export async function host(test, root, { directives = "", delay = 0, cutAfter = () => undefined } = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "lip-web-"));
  const socketPath = path.join(folder, "nginx.socket");
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path temporary;`);
  fs.writeFileSync(
    path.join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
     http {
       ${temporary.join(" ")} access_log off; log_not_found off;
       types { text/html html; text/javascript js; application/wasm wasm; }
       default_type application/octet-stream;
       server { listen unix:${socketPath}; root "${root}"; ${directives} }
     }`,
  );
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  const nginx = spawn("nginx", ["-e", "stderr", "-c", "nginx.conf", "-p", folder], { env, stdio: ["ignore", "ignore", "inherit"] });
  await once(nginx, "spawn");
  while (!fs.existsSync(path.join(folder, "nginx.pid")) && nginx.exitCode === null) await sleep(5);

  const requests = [];
  let open = 0;
  const relay = http.createServer((request, response) => {
    const { url, method, headers } = request;
    const noted = { url, range: headers.range, bytes: 0, beside: open++ };
    response.on("close", () => open--);
    if (url.includes(".lipa")) requests.push(noted);
    const limit = cutAfter(noted) ?? Infinity;
    const forwarded = http.request({ socketPath, path: url, method, headers }, async (answer) => {
      await sleep(delay);
      response.writeHead(answer.statusCode, answer.headers);
      try {
        for await (const chunk of answer) {
          const part = chunk.subarray(0, limit - noted.bytes);
          noted.bytes += part.length;
          response.write(part);
          if (noted.bytes === limit) {
            // The browser is to have read these bytes before it sees the break.
            await sleep(200);
            break;
          }
        }
      } finally {
        if (noted.bytes === limit) response.destroy();
        else response.end();
      }
    });
    forwarded.on("error", () => response.destroy()).end();
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");

  test.after(async () => {
    relay.close().closeAllConnections();
    while (open > 0) await sleep(5);
    nginx.kill();
    await once(nginx, "exit");
    fs.rmSync(folder, { recursive: true });
  });
  return { url: `http://127.0.0.1:${relay.address().port}/`, requests };
}
