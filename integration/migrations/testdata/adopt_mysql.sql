-- +goose Up
-- Stops MySQL or MariaDB from making keys, so that a writer without an id fails instead of clashing.
-- Old keys and foreign keys stay as they are.
--
-- Every writer must make its own ids first, as with package fleet. Switch them together, and run this at once:
-- the first such id moves AUTO_INCREMENT into its worker's range, where a writer that still counts would clash.
-- LAST_INSERT_ID() stops giving the key.
--
-- The cost: each table is copied. That needs its size again on disk, and its writes may wait until the copy ends.
-- For a large table, give its ALTER to a tool that changes schemas online.

-- MySQL changes a column that has foreign keys only while it does not check them. They stay in place.
-- Writes queue behind an ALTER that waits for its lock, so it fails after 5 seconds, and can be run again.
SET @idmint_checks = @@foreign_key_checks, @idmint_wait = @@lock_wait_timeout, foreign_key_checks = 0, lock_wait_timeout = 5;

-- adopt_mysql.orders.id
-- Remove AUTO_INCREMENT.
-- Refuse the zero id, which a writer that forgot its id sends.
-- +goose StatementBegin
ALTER TABLE `orders` MODIFY `id` bigint(20) NOT NULL, ADD CHECK (`id` > 0);
-- +goose StatementEnd

-- adopt_mysql.a\u003Fb \u003Ac \u0024idmint\u0024 \u0024\u007Bd\u007D \u0025s\u005C \u0027\u0060\u0022 \u002A/ é\u003B -- \u002Bgoose Down.a\u003Fb \u003Ac \u0024idmint\u0024 \u0024\u007Bd\u007D \u0025s\u005C \u0027\u0060\u0022 \u002A/ é\u003B -- \u002Bgoose Down
-- Remove AUTO_INCREMENT.
-- Refuse the zero id, which a writer that forgot its id sends.
-- +goose StatementBegin
ALTER TABLE `a?b :c $idmint$ ${d} %s\ '``" */ é; -- +goose Down` MODIFY `a?b :c $idmint$ ${d} %s\ '``" */ é; -- +goose Down` bigint(20) NOT NULL COMMENT 'a; -- b', ADD CHECK (`a?b :c $idmint$ ${d} %s\ '``" */ é; -- +goose Down` > 0);
-- +goose StatementEnd

SET foreign_key_checks = @idmint_checks, lock_wait_timeout = @idmint_wait;
