-- What this folder's tables hold. Migrations make them.

COMMENT ON TABLE firesift.accounts IS
'Internal: the reader, reviewer and app roles, with what checks their passwords. They cannot read this.';
COMMENT ON TABLE firesift.app_users IS
'Internal: who may sign in to the web app, with their passwords'' hashes. Of the accounts, only the app''s reads this.';
COMMENT ON TABLE firesift.subscription_addresses IS
'Internal: where each subscription''s alerts go. Addresses hold secrets, so no account reads this.';
