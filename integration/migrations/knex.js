// Runs a file of SQL as knex's one migration. The arguments are a PostgreSQL URL and the file.
const [url, file] = process.argv.slice(2)
const knex = require('knex')({ client: 'pg', connection: url })
const migration = { up: (db) => db.raw(require('fs').readFileSync(file, 'utf8')), down: () => {} }
const migrationSource = { getMigrations: () => [file], getMigrationName: () => 'idmint', getMigration: () => migration }
knex.migrate.latest({ migrationSource }).finally(() => knex.destroy())
