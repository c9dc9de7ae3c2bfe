// Usage: writer.mjs MYSQL_PORT URL... Inserts ids for ever, and prints the size of each committed batch.
// It writes through the mariadb program, since Debian's driver for Node cannot log in to MySQL 9.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { fetchIds } from "../../../examples/node/idmint.mjs";

const [port, ...urls] = process.argv.slice(2);
const options = ["--no-defaults", "--unbuffered", "--skip-column-names", "-h127.0.0.1", `-P${port}`, "-uroot", "test"];
const client = spawn("mariadb", options, { stdio: ["pipe", "pipe", "inherit"] }).on("exit", () => process.exit(1));
const results = createInterface(client.stdout);
for (let i = 0; ; i++) {
  const ids = await fetchIds(urls[i % urls.length], 1000).catch(() => null);
  if (ids === null) {
    await sleep(10); // that copy is down
    continue;
  }
  client.stdin.write(`INSERT INTO ids VALUES ${ids.map((id) => `(${id}, 'node')`)}; SELECT ROW_COUNT();\n`);
  console.log(...(await once(results, "line")));
}
