-- Stored format 3. A reservation may have several pod sets, and may find its pods by a selector.

ALTER TABLE "reservations"
    ADD COLUMN "copies" INTEGER,
    ADD COLUMN "selector" JSON,
    ADD COLUMN "at_grant" JSON,
    ADD COLUMN "progress" JSONB;

-- A format 2 process keeps working beside the new ones, and never writes "progress". It sees only the first pod set of a
-- gang, so it must not grant room beside one. It answers this error with 503.
CREATE FUNCTION refuse_format_2_grant() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM reservations WHERE cluster_id = NEW.cluster_id AND copies IS NOT NULL AND bound < replicas) THEN
        RAISE EXCEPTION 'this cluster has a reservation that only an upgraded hub can count';
    END IF;
    RETURN NEW;
END
$$;

CREATE TRIGGER refuse_format_2_grant BEFORE INSERT ON "reservations"
    FOR EACH ROW WHEN (NEW."progress" IS NULL) EXECUTE FUNCTION refuse_format_2_grant();

-- Its workers take any pod with the label for a replica, so their count is dropped.
CREATE FUNCTION skip_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RETURN NULL;
END
$$;

CREATE TRIGGER skip_format_2_drain BEFORE UPDATE OF "bound" ON "reservations"
    FOR EACH ROW WHEN (NEW."progress" = OLD."progress") EXECUTE FUNCTION skip_row();
