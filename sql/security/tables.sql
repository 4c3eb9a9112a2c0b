-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.accounts IS
'Internal: the reader and reviewer roles, with what checks their passwords. They cannot read this.';
