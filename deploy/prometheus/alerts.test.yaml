rule_files: [alerts.yaml]
tests:
  - name: a stale cluster alerts once, and not on the word of one api process
    interval: 1m
    input_series:
      - series: fleetgauge_cluster_stale{cluster="a",instance="one",figures="resources"}
        values: 1x10
      - series: fleetgauge_cluster_stale{cluster="a",instance="two",figures="resources"}
        values: 1x10
      - series: fleetgauge_cluster_stale{cluster="b",instance="one",figures="resources"}
        values: 1x10
      - series: fleetgauge_cluster_stale{cluster="b",instance="two",figures="resources"}
        values: 0x10
    alert_rule_test:
      - { eval_time: 4m, alertname: FleetgaugeClusterStale, exp_alerts: [] }
      - eval_time: 6m
        alertname: FleetgaugeClusterStale
        exp_alerts:
          - exp_labels: { severity: warning, cluster: a }
            exp_annotations:
              summary: The figures of a are stale; fleetgauge describe cluster gives the cause.

  - name: one cluster has no figures, and another is not ready
    interval: 1m
    input_series:
      - series: fleetgauge_cluster_condition{cluster="a",condition="Ready",status="False"}
        values: 0x40
      - series: fleetgauge_cluster_condition{cluster="b",condition="Ready",status="False"}
        values: 1x40
      - series: fleetgauge_cluster_age_seconds{cluster="b",figures="resources"}
        values: 3x40
    alert_rule_test:
      - eval_time: 31m
        alertname: FleetgaugeClusterWithoutFigures
        exp_alerts:
          - exp_labels: { severity: warning, cluster: a }
            exp_annotations:
              summary: a is registered, but has never reported both nodes and pods.
      - eval_time: 6m
        alertname: FleetgaugeClusterNotReady
        exp_alerts:
          - exp_labels: { severity: warning, cluster: b }
            exp_annotations:
              summary: The API server of b is not healthy.

  - name: a full cluster alerts once, and only on current figures
    interval: 1m
    input_series:
      - series: fleetgauge_cluster_resource_schedulable{cluster="a",instance="one",resource="cpu",unit="core"}
        values: 2x40
      - series: fleetgauge_cluster_resource_allocatable{cluster="a",instance="one",resource="cpu",unit="core"}
        values: 100x40
      - series: fleetgauge_cluster_stale{cluster="a",instance="one",figures="resources"}
        values: 0x40
      - series: fleetgauge_cluster_resource_schedulable{cluster="a",instance="two",resource="cpu",unit="core"}
        values: 2x40
      - series: fleetgauge_cluster_resource_allocatable{cluster="a",instance="two",resource="cpu",unit="core"}
        values: 100x40
      - series: fleetgauge_cluster_stale{cluster="a",instance="two",figures="resources"}
        values: 0x40
      - series: fleetgauge_cluster_resource_schedulable{cluster="stale",instance="one",resource="cpu",unit="core"}
        values: 2x40
      - series: fleetgauge_cluster_resource_allocatable{cluster="stale",instance="one",resource="cpu",unit="core"}
        values: 100x40
      - series: fleetgauge_cluster_stale{cluster="stale",instance="one",figures="resources"}
        values: 1x40
      - series: fleetgauge_cluster_resource_schedulable{cluster="roomy",instance="one",resource="cpu",unit="core"}
        values: 50x40
      - series: fleetgauge_cluster_resource_allocatable{cluster="roomy",instance="one",resource="cpu",unit="core"}
        values: 100x40
      - series: fleetgauge_cluster_stale{cluster="roomy",instance="one",figures="resources"}
        values: 0x40
    alert_rule_test:
      - eval_time: 31m
        alertname: FleetgaugeClusterNearlyFull
        exp_alerts:
          - exp_labels: { severity: info, cluster: a, resource: cpu }
            exp_annotations:
              summary: a has 2% of its cpu left to schedule.

  - name: a hub of one process counts as both roles until it goes
    interval: 1m
    input_series:
      - series: fleetgauge_hub_info{role="all"}
        values: 1x10 stale
    alert_rule_test:
      - { eval_time: 9m, alertname: FleetgaugeApiAbsent, exp_alerts: [] }
      - { eval_time: 9m, alertname: FleetgaugeWorkerAbsent, exp_alerts: [] }
      - eval_time: 20m
        alertname: FleetgaugeApiAbsent
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No api process is being scraped, so no alert about a cluster can fire.
      - eval_time: 20m
        alertname: FleetgaugeWorkerAbsent
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No worker is being scraped. Without one, every figure goes stale.

  - name: the process that has lost a dependency is named
    interval: 1m
    input_series:
      - series: fleetgauge_database_lag_seconds{instance="one"}
        values: 0+60x10
      - series: fleetgauge_database_lag_seconds{instance="two"}
        values: 1x10
      - series: fleetgauge_queue_up{instance="one"}
        values: 1x10
      - series: fleetgauge_queue_up{instance="two"}
        values: 0x10
    alert_rule_test:
      - eval_time: 5m
        alertname: FleetgaugeDatabaseUnreachable
        exp_alerts:
          - exp_labels: { severity: critical, instance: one }
            exp_annotations:
              summary: one cannot read Postgres.
      - eval_time: 5m
        alertname: FleetgaugeQueueUnreachable
        exp_alerts:
          - exp_labels: { severity: critical, instance: two }
            exp_annotations:
              summary: two cannot add jobs to the queue; its log says why.

  - name: refused writes and frozen summaries alert while they last, and a blip does not
    interval: 30s
    input_series:
      - series: fleetgauge_database_writable{instance="one"}
        values: 1 0 1x8 0x9 1x10
      - series: fleetgauge_database_writable{instance="two"}
        values: 1x30
      - series: fleetgauge_backlog_age_seconds{instance="one"}
        values: 0 90 0x8 0+30x9 0x10
    alert_rule_test:
      - { eval_time: 3m, alertname: FleetgaugeDatabaseNotWritable, exp_alerts: [] }
      - { eval_time: 3m, alertname: FleetgaugeSummariesStuck, exp_alerts: [] }
      - eval_time: 10m
        alertname: FleetgaugeDatabaseNotWritable
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Postgres refuses writes. It may be full or read-only; the hub's log has its message.
      - eval_time: 10m
        alertname: FleetgaugeSummariesStuck
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: A snapshot has waited 4m 30s for its summary, so figures are frozen.
      - { eval_time: 14m, alertname: FleetgaugeDatabaseNotWritable, exp_alerts: [] }
      - { eval_time: 14m, alertname: FleetgaugeSummariesStuck, exp_alerts: [] }

  - name: late and failing work alerts while it lasts
    interval: 1m
    input_series:
      - series: fleetgauge_queue_lag_seconds_bucket{le="10"}
        values: 0+5x20 110+10x20
      - series: fleetgauge_queue_lag_seconds_bucket{le="60"}
        values: 0+10x40
      - series: fleetgauge_queue_lag_seconds_bucket{le="+Inf"}
        values: 0+10x40
      - series: fleetgauge_jobs_total{result="failed"}
        values: 0+1x20 20x20
      - series: fleetgauge_http_request_duration_seconds_count{route="/v1/fit",code="503"}
        values: 0+1x20 20x20
      - series: fleetgauge_http_request_duration_seconds_count{route="/v1/fit",code="200"}
        values: 0+3x40
      - series: fleetgauge_http_request_duration_seconds_count{route="/readyz",code="503"}
        values: 0+9x40
      - series: fleetgauge_profile_export_up
        values: 0x20 1x20
    alert_rule_test:
      - eval_time: 15m
        alertname: FleetgaugeSummariesLate
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: A tenth of the snapshots wait over 10 s for their summary. Add workers.
      - eval_time: 15m
        alertname: FleetgaugeJobsFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Summary jobs keep failing; the workers' log names the cluster.
      - eval_time: 15m
        alertname: FleetgaugeRequestsFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: 25% of API requests end in a server error.
      - eval_time: 15m
        alertname: FleetgaugeProfileExportFailing
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: ClusterProfiles are not up to date; the log of an api process says why.
      - { eval_time: 35m, alertname: FleetgaugeSummariesLate, exp_alerts: [] }
      - { eval_time: 35m, alertname: FleetgaugeJobsFailing, exp_alerts: [] }
      - { eval_time: 35m, alertname: FleetgaugeRequestsFailing, exp_alerts: [] }
      - { eval_time: 35m, alertname: FleetgaugeProfileExportFailing, exp_alerts: [] }

  - name: an agent alerts on pods and on pushes, but not on an optional section
    interval: 1m
    input_series:
      - series: fleetgauge_agent_section_up{instance="one",section="pods"}
        values: 0x10
      - series: fleetgauge_agent_section_up{instance="one",section="hyperNodes"}
        values: 0x10
      - series: fleetgauge_agent_last_push_timestamp_seconds{instance="one"}
        values: 0+60x10
      - series: fleetgauge_agent_last_push_timestamp_seconds{instance="two"}
        values: 0x10
    alert_rule_test:
      - eval_time: 9m
        alertname: FleetgaugeAgentCannotRead
        exp_alerts:
          - exp_labels: { severity: warning, instance: one, section: pods }
            exp_annotations:
              summary: one cannot read pods.
      - eval_time: 9m
        alertname: FleetgaugeAgentCannotPush
        exp_alerts:
          - exp_labels: { severity: warning, instance: two }
            exp_annotations:
              summary: The hub accepts no snapshots from two.
