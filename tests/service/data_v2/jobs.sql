BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('c74d1ca2-d72b-404e-9508-5a6df1696a0d','1',1798722343000,1798722343000,'fifofit');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE fifofit_garbage (
	job TEXT NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (job)
);
CREATE TABLE fifofit_jobs (
	serial INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	idempotency_key TEXT, 
	fingerprint TEXT NOT NULL, 
	name TEXT NOT NULL, 
	upload_name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	options JSON NOT NULL, 
	depths JSON, 
	state TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	attempts INTEGER NOT NULL, 
	reused BOOLEAN NOT NULL, 
	worker TEXT, 
	run TEXT, 
	build TEXT, 
	progress JSON, 
	error JSON, 
	summary JSON, 
	artifacts JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	finished_at DOUBLE, waveform BOOLEAN DEFAULT 1 NOT NULL, 
	UNIQUE (owner, idempotency_key), 
	UNIQUE (id)
);
INSERT INTO "fifofit_jobs" VALUES(1,'d39ab277ffbc4c688097428b55e775af','','2c491d36ec0b4f6f9f50e5b615f915c4','05ce4b616deb3b38134e462907f96bb580cd12cd1313da418bede63dc3d134e4','packets','sum_first.zip','size','{}','null','succeeded',12,1,0,'vm-6011-74f65d22','666857153dc7','10fe45328e7701f5e74fa9e116bda18d2002f23c','null','null','{"verdict": "proven", "interval_cycles": 265, "total_bits": 6336, "current_total_bits": 528}','["curves.json", "report.json"]',1.79872234187021970744e+09,1.79872234331161546701e+09,1.79872234703092741961e+09,1);
INSERT INTO "fifofit_jobs" VALUES(2,'4425ee32dedd4405b98ab35865341839','','6de8c220be9f4a9b9554632fe49e965a','31b89c6341b40c6058bd9426c1accdb8aa3dad98f094c5e43867dacd4f40c082','clocks','two_clocks.zip','size','{}','null','succeeded',8,1,0,'vm-6011-74f65d22','13e344869622','10fe45328e7701f5e74fa9e116bda18d2002f23c','null','null','{"verdict": "proven", "interval_cycles": 600, "total_bits": 4096, "current_total_bits": 512}','["curves.json", "report.json"]',1.79872234714172267912e+09,1.7987223472086415291e+09,1.79872234882013916964e+09,1);
INSERT INTO "fifofit_jobs" VALUES(3,'ef2fcc2624f24ccebedba510c5d959ae','','33d8501982af4ed685ecd538d2f829da','daea3b91384124a85decf8cd22d1a3b1ac9cd813309c84de751147ae532224f6','overflow','camera_too_fast.zip','size','{}','null','succeeded',5,1,0,'vm-6011-74f65d22','b6e56c31e045','10fe45328e7701f5e74fa9e116bda18d2002f23c','null','null','{"verdict": "overflow", "interval_cycles": null, "total_bits": 4096, "current_total_bits": 512}','["curves.json", "report.json"]',1.79872234888945674901e+09,1.79872234897795963285e+09,1.79872234999982786177e+09,1);
INSERT INTO "fifofit_jobs" VALUES(4,'245d81d7482d4246a715e9cc6cda24c6','','0dcad73466b946039d583a228181e20d','1d5fa5c4721723f9a220c5cfc13a1e5d09142705739691867d7279948b34bc7a','cosimulated','increment.zip','cosim','{"expected": {"m_axis": "wrong.hex"}}','null','succeeded',7,1,0,'vm-6011-74f65d22','98fe7fd4cc42','10fe45328e7701f5e74fa9e116bda18d2002f23c','null','null','{"verdict": "mismatch", "interval_cycles": 8, "total_bits": 0, "current_total_bits": 0}','["report.json"]',1798722350.02605,1.79872235010843539238e+09,1.79872235468739438061e+09,0);
INSERT INTO "fifofit_jobs" VALUES(5,'202841478d54483bbb6208f1e383d5df','','39e328c2060c472e9e25c782999ab4d5','f751e9661787613a417784cc2a48fd8fe3e5bd6b02213f4af7ff587895303d44','waiting','sum_first.zip','check','{}','[{"source": "s_axis", "target": "framer.s_axis", "depth": 0}, {"source": "framer.m_axis", "target": "m_axis", "depth": 0}, {"parameter": "PAYLOAD_DEPTH", "value": 192}]','queued',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]',1.79872235760072898868e+09,NULL,NULL,1);
CREATE TABLE fifofit_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT fifofit_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "fifofit_version" VALUES('2');
CREATE TABLE fifofit_workers (
	id TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('02BE8657014A023DF3456A361C42EFE6','jobs',NULL,1,NULL,NULL,1,0,0.1,1798722341000,1798722357412,'fifofit',NULL,NULL,NULL,NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('d39ab277ffbc4c688097428b55e775af','{"namedArgs":{},"positionalArgs":["d39ab277ffbc4c688097428b55e775af"]}',1798722341000);
INSERT INTO "workflow_input" VALUES('4425ee32dedd4405b98ab35865341839','{"namedArgs":{},"positionalArgs":["4425ee32dedd4405b98ab35865341839"]}',1798722347000);
INSERT INTO "workflow_input" VALUES('ef2fcc2624f24ccebedba510c5d959ae','{"namedArgs":{},"positionalArgs":["ef2fcc2624f24ccebedba510c5d959ae"]}',1798722348000);
INSERT INTO "workflow_input" VALUES('245d81d7482d4246a715e9cc6cda24c6','{"namedArgs":{},"positionalArgs":["245d81d7482d4246a715e9cc6cda24c6"]}',1798722350000);
INSERT INTO "workflow_input" VALUES('202841478d54483bbb6208f1e383d5df','{"namedArgs":{},"positionalArgs":["202841478d54483bbb6208f1e383d5df"]}',1798722357000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('d39ab277ffbc4c688097428b55e775af','null',NULL,1798722347000);
INSERT INTO "workflow_output" VALUES('4425ee32dedd4405b98ab35865341839','null',NULL,1798722348000);
INSERT INTO "workflow_output" VALUES('ef2fcc2624f24ccebedba510c5d959ae','null',NULL,1798722350000);
INSERT INTO "workflow_output" VALUES('245d81d7482d4246a715e9cc6cda24c6','null',NULL,1798722354000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('d39ab277ffbc4c688097428b55e775af','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-6011-74f65d22',1798722341000,1798722347000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798722343000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798722347000,'null',NULL,NULL,0,'fifofit','2d25e705-60b5-44bc-8629-0d7703e6a9e7',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('4425ee32dedd4405b98ab35865341839','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-6011-74f65d22',1798722347000,1798722348000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798722347000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798722348000,'null',NULL,NULL,0,'fifofit','a26f1e4f-d82d-4187-b0c4-f8aaf82388a8',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('ef2fcc2624f24ccebedba510c5d959ae','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-6011-74f65d22',1798722348000,1798722350000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798722348000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798722350000,'null',NULL,NULL,0,'fifofit','c0e796d2-dc93-4b0c-979d-c91af4d165c4',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('245d81d7482d4246a715e9cc6cda24c6','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-6011-74f65d22',1798722350000,1798722354000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798722350000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798722354000,'null',NULL,NULL,0,'fifofit','ea669bc1-dd4b-4ef2-b712-0ae4e3908868',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('202841478d54483bbb6208f1e383d5df','ENQUEUED','run_job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798722357000,1798722357000,'1',NULL,NULL,NULL,0,'jobs',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'fifofit','102e63a9-5493-47d0-8513-629deb107a6f',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_fifofit_jobs_fingerprint ON fifofit_jobs (fingerprint);
CREATE INDEX ix_fifofit_jobs_owner ON fifofit_jobs (owner, serial);
CREATE INDEX ix_fifofit_jobs_finished_at ON fifofit_jobs (finished_at);
CREATE INDEX ix_fifofit_jobs_state ON fifofit_jobs (state);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('fifofit_jobs',5);
COMMIT;
