-- Who may do what. This runs at every upgrade and restore, because a restored database comes without its privileges.

REVOKE EXECUTE ON FUNCTION firesift.review, firesift.add_note, firesift.review_as_shown FROM public;

-- Roles belong to the whole server, so a name proves nothing. firesift marks the roles that it makes.
CREATE OR REPLACE FUNCTION firesift.role_mark(password_digest text) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN 'A firesift account: ' || password_digest;

-- A function, because an upgrade locks all that a view reads, and only a superuser may lock the catalogue.
CREATE OR REPLACE FUNCTION firesift.is_own_role(name text, password_digest text) RETURNS boolean
LANGUAGE sql STABLE
RETURN EXISTS (
    SELECT FROM pg_roles AS r
    WHERE r.rolname = name AND (
        shobj_description(r.oid, 'pg_authid') = firesift.role_mark(password_digest)
        OR EXISTS (SELECT FROM pg_namespace, aclexplode(nspacl) WHERE nspname = 'firesift' AND grantee = r.oid)
    )
);

CREATE OR REPLACE VIEW firesift.own_accounts AS
SELECT name, kind, requested_as, password_digest FROM firesift.accounts
WHERE firesift.is_own_role(name, password_digest);

COMMENT ON VIEW firesift.own_accounts IS 'Internal: the accounts whose roles on this server are firesift''s own.';

-- Makes the roles that are missing, and gives each its rights. Someone else's role of the same name is left alone.
CREATE OR REPLACE FUNCTION firesift.open_accounts() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    account record;
BEGIN
    FOR account IN SELECT * FROM firesift.accounts LOOP
        BEGIN
            IF to_regrole(quote_ident(account.name)) IS NULL THEN
                EXECUTE format('CREATE ROLE %I LOGIN PASSWORD %L', account.name, account.verifier);
            ELSIF account.name NOT IN (SELECT name FROM firesift.own_accounts) THEN
                CONTINUE;
            END IF;
            EXECUTE format('COMMENT ON ROLE %I IS %L', account.name, firesift.role_mark(account.password_digest));
            EXECUTE format('ALTER ROLE %I SET search_path FROM CURRENT', account.name);
        EXCEPTION WHEN insufficient_privilege THEN
            -- An owner who may not manage roles still gets the data upgraded or restored.
            NULL;
        END;
    END LOOP;
    FOR account IN SELECT * FROM firesift.own_accounts LOOP
        EXECUTE format(
            'GRANT USAGE ON SCHEMA firesift TO %1$I; GRANT SELECT ON ALL TABLES IN SCHEMA firesift TO %1$I;
            ALTER DEFAULT PRIVILEGES IN SCHEMA firesift GRANT SELECT ON TABLES TO %1$I;
            REVOKE ALL ON firesift.accounts, firesift.own_accounts, firesift.app_users, firesift.subscription_addresses
            FROM %1$I', account.name
        );
        IF account.kind IN ('reviewer', 'app') THEN
            EXECUTE format(
                'GRANT EXECUTE ON FUNCTION firesift.review, firesift.add_note, firesift.review_as_shown TO %I',
                account.name
            );
        END IF;
        IF account.kind = 'app' THEN
            EXECUTE format('GRANT SELECT ON firesift.app_users TO %I', account.name);
        END IF;
    END LOOP;
END $$;

SELECT firesift.open_accounts();
