-- Copies the attached database `other` into `main`. The one row of `change` says how its player's
-- identity, key and tag are written there, and how they must be written here.
--
-- Rooms and replays have random ids, so a row that exists already comes from an earlier run of this script.

CREATE TEMP TABLE taken AS SELECT id FROM other.rooms WHERE name IS NULL OR name NOT LIKE '@%';

-- A room whose name is taken, as the lobby's is, arrives closed.
INSERT OR IGNORE INTO main.rooms (id, name, listed, players, active_at, settings, released)
    SELECT id, CASE WHEN name IN (SELECT name FROM main.rooms) THEN NULL ELSE name END, 0, 0, active_at, settings, released
    FROM other.rooms WHERE id IN taken;
INSERT OR IGNORE INTO main.heads (room, epoch) SELECT room, epoch FROM other.heads WHERE room IN taken;
INSERT OR IGNORE INTO main.unread_rooms SELECT room FROM other.unread_rooms WHERE room IN taken;

-- MessagePack counts the items of a list or a map and not their bytes, so an identity may change its length.
INSERT OR IGNORE INTO main.log (room, version, steps)
    SELECT room, version, CAST(replace(steps, old_identity, new_identity) AS BLOB)
    FROM other.log, change WHERE room IN taken;
INSERT OR IGNORE INTO main.checkpoints (room, version, stage, state)
    SELECT room, version, stage, CAST(replace(state, old_identity, new_identity) AS BLOB)
    FROM other.checkpoints, change WHERE room IN taken;

-- Protobuf does count bytes, and every tag and every key has the same length. A key begins with its tag.
INSERT OR IGNORE INTO main.replays (id, room, stage, first_version, last_version, finished_at, listed, only_for, summary)
    SELECT id, room, stage, first_version, last_version, finished_at, listed, replace(only_for, old_key, new_key),
        CAST(replace(replace(summary, old_key, new_key), old_tag, new_tag) AS BLOB)
    FROM other.replays, change;
INSERT OR IGNORE INTO main.replay_players (replay, player_id, player, tag, finished_at, seen_by, to_count)
    SELECT replay, player_id, replace(player, old_key, new_key), replace(tag, old_tag, new_tag), finished_at,
        replace(seen_by, old_key, new_key), 1
    FROM other.replay_players, change;
INSERT OR IGNORE INTO main.seats (room, player_id, player, since)
    SELECT room, player_id, replace(player, old_key, new_key), since FROM other.seats, change;
INSERT OR IGNORE INTO main.players (player, name, bot)
    SELECT replace(player, old_key, new_key), name, bot FROM other.players, change;

INSERT OR IGNORE INTO main.score_tables SELECT name FROM other.score_tables WHERE name <> 'world';
INSERT INTO main.scores (score_table, holder, week, sort, set_at, room, stage, entry)
    SELECT score_table, replace(holder, old_key, new_key), week, sort, set_at, room, stage,
        CAST(replace(replace(entry, old_key, new_key), old_tag, new_tag) AS BLOB)
    FROM other.scores, change WHERE room IN taken
    ON CONFLICT (score_table, holder, week) DO UPDATE
    SET sort = excluded.sort, set_at = excluded.set_at, room = excluded.room, stage = excluded.stage, entry = excluded.entry
    WHERE excluded.sort < scores.sort;

-- Streaks depend on the order of all games, so the statistics are counted again from the replays.
DELETE FROM main.games WHERE player = (SELECT new_key FROM change);
DELETE FROM main.tallies WHERE player = (SELECT new_key FROM change);
UPDATE main.replay_players SET to_count = 1 WHERE player = (SELECT new_key FROM change);
