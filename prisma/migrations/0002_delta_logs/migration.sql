-- Stored format 2. Every process follows the inbox's deltas, so a summary names its logs and has no parts of its own.

ALTER TABLE "inboxes"
    ADD COLUMN "claimed_version" BIGINT NOT NULL DEFAULT 0,
    ADD COLUMN "damaged" JSONB NOT NULL DEFAULT '{}';

ALTER TABLE "observations"
    ADD COLUMN "format" INTEGER NOT NULL DEFAULT 1,
    ADD COLUMN "logs" JSON,
    ADD COLUMN "fingerprint" TEXT;

ALTER TABLE "summaries" ADD COLUMN "generation" BIGINT NOT NULL DEFAULT 0;

ALTER TABLE "reservations" ADD COLUMN "assumed_nodes" JSON;

-- Where no section has changed since the summary, the inbox's logs are the summary's. The state is copied whole,
-- since Postgres cannot take apart JSON that has \u0000 in a member's error message. The other clusters keep their
-- figures, and get their logs when a worker takes up their inbox.
UPDATE "inboxes" SET "claimed_version" = "version";
UPDATE "observations" o SET "logs" = i."state"
FROM "inboxes" i
WHERE i."cluster_id" = o."cluster_id" AND o."inbox_version" > 0
    AND NOT EXISTS (SELECT FROM jsonb_each_text(i."changed") c WHERE c."value"::bigint > o."inbox_version");

-- Without these, every statement by which a format 1 process would write a snapshot or a summary fails, as does its
-- reading of a changed cluster. So one that is still running can damage nothing, and marks its figures stale.
ALTER TABLE "inboxes" DROP COLUMN "changed";
ALTER TABLE "summaries" DROP COLUMN "parts";
DROP TABLE "summary_parts";

-- Agents get their usual time to come back from the upgrade.
UPDATE "ingest_window" SET "opened_at" = "seen_at";
