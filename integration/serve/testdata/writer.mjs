// Usage: writer.mjs MYSQL_PORT URL... Inserts ids for ever, and prints the size of each committed batch.

import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

import { fetchIds } from "../../../examples/node/idmint.mjs";

const mysql = createRequire(import.meta.url)("mysql"); // only require looks in $NODE_PATH
const [port, ...urls] = process.argv.slice(2);
const connection = mysql.createConnection({ host: "127.0.0.1", port, user: "root", database: "test" });
const query = promisify(connection.query).bind(connection);
for (let i = 0; ; i++) {
  const ids = await fetchIds(urls[i % urls.length], 1000).catch(() => null);
  if (ids === null) {
    await sleep(10); // that copy is down
    continue;
  }
  const result = await query("INSERT INTO ids VALUES ?", [ids.map((id) => [String(id), "node"])]);
  console.log(String(result.affectedRows));
}
