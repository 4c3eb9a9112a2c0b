-- Every view and function, in the order of installing. firesift runs this list after its migrations, and so can psql.

\ir core/basics.sql
\ir core/regions.sql
\ir records/fires.sql
\ir records/coverage.sql
\ir labels/labels.sql
\ir labels/composition.sql
\ir features/density.sql
\ir upkeep/pending.sql
\ir features/context.sql
\ir features/features.sql
\ir forecast/costs.sql
\ir forecast/cluster_days.sql
\ir studies/published.sql
\ir scoring/results.sql
\ir forecast/forecasts.sql
\ir studies/scenes.sql
\ir studies/study.sql
\ir load/detections.sql
\ir load/records.sql
\ir load/reprocessing.sql
\ir clusters/clusters.sql
\ir review/queue.sql
\ir review/verdicts.sql
\ir monitoring/monitoring.sql
\ir core/comments.sql
