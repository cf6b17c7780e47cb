-- Also of stored format 3. A cluster may have declared node pools, and shows what its reservations hold.

ALTER TABLE "clusters" ADD COLUMN "node_pools" JSON;

-- What is reserved is one of a cluster's figures, so a change to it is a new revision of the cluster.
CREATE FUNCTION record_reserved_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    cluster_name TEXT;
    next_revision BIGINT;
BEGIN
    IF TG_OP = 'UPDATE' AND OLD.bound = NEW.bound AND OLD.progress -> 'bound' IS NOT DISTINCT FROM NEW.progress -> 'bound' THEN
        RETURN NULL;
    END IF;
    SELECT name INTO cluster_name FROM clusters WHERE id = COALESCE(NEW.cluster_id, OLD.cluster_id);
    IF cluster_name IS NULL OR (TG_OP = 'DELETE' AND OLD.bound >= OLD.replicas) THEN
        RETURN NULL;
    END IF;
    UPDATE revision_counter SET revision = revision + 1 RETURNING revision INTO next_revision;
    UPDATE changes SET revision = next_revision WHERE kind = 'cluster' AND key = cluster_name;
    RETURN NULL;
END
$$;

CREATE CONSTRAINT TRIGGER record_reserved_change AFTER INSERT OR UPDATE OR DELETE ON "reservations"
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION record_reserved_change();
