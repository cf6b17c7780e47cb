# Every api process serves the same fleetgauge_cluster_* series, and one that has lost the database serves old
# ones. So a rule about a cluster fires only if every process agrees.
groups:
  - name: fleetgauge-clusters
    rules:
      - alert: FleetgaugeClusterStale
        expr: max by (cluster) (min by (cluster, figures) (fleetgauge_cluster_stale)) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The figures of {{ $labels.cluster }} are stale; fleetgauge describe cluster gives the cause.'
      - alert: FleetgaugeClusterWithoutFigures
        expr: group by (cluster) (fleetgauge_cluster_condition) unless on (cluster) fleetgauge_cluster_age_seconds{figures="resources"}
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.cluster }} is registered, but has never reported both nodes and pods.'
      - alert: FleetgaugeClusterNotReady
        expr: min by (cluster) (fleetgauge_cluster_condition{condition="Ready",status="False"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The API server of {{ $labels.cluster }} is not healthy.'
      - alert: FleetgaugeClusterNearlyFull
        expr: |
          max by (cluster, resource) (
            fleetgauge_cluster_resource_schedulable{resource=~"cpu|memory|pods"}
              / (fleetgauge_cluster_resource_allocatable > 0)
            and ignoring (resource, unit, figures) fleetgauge_cluster_stale{figures="resources"} == 0
          ) < 0.05
        for: 30m
        labels: { severity: info }
        annotations:
          summary: '{{ $labels.cluster }} has {{ $value | humanizePercentage }} of its {{ $labels.resource }} left to schedule.'

  - name: fleetgauge-hub
    rules:
      - alert: FleetgaugeApiAbsent
        expr: absent(fleetgauge_hub_info{role=~"api|all"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No api process is being scraped, so no alert about a cluster can fire.
      - alert: FleetgaugeWorkerAbsent
        expr: absent(fleetgauge_hub_info{role=~"worker|all"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No worker is being scraped. Without one, every figure goes stale.
      - alert: FleetgaugeDatabaseUnreachable
        expr: fleetgauge_database_lag_seconds > 30
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot read Postgres.'
      - alert: FleetgaugeDatabaseNotWritable
        expr: min(min_over_time(fleetgauge_database_writable[1m])) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Postgres refuses writes. It may be full or read-only; the hub's log has its message.
      - alert: FleetgaugeSummariesStuck
        expr: max(fleetgauge_backlog_age_seconds) > 60
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: 'A snapshot has waited {{ $value | humanizeDuration }} for its summary, so figures are frozen.'
      - alert: FleetgaugeQueueUnreachable
        expr: fleetgauge_queue_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} cannot add jobs to the queue; its log says why.'
      - alert: FleetgaugeSummariesLate
        expr: histogram_quantile(0.9, sum by (le) (rate(fleetgauge_queue_lag_seconds_bucket[5m]))) > 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A tenth of the snapshots wait over 10 s for their summary. Add workers.
      - alert: FleetgaugeJobsFailing
        expr: sum(rate(fleetgauge_jobs_total{result="failed"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Summary jobs keep failing; the workers' log names the cluster.
      - alert: FleetgaugeRequestsFailing
        expr: |
          sum(rate(fleetgauge_http_request_duration_seconds_count{route=~"/v1/.*",code=~"5.."}[5m]))
            / sum(rate(fleetgauge_http_request_duration_seconds_count{route=~"/v1/.*"}[5m])) > 0.05
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value | humanizePercentage }} of API requests end in a server error.'
      - alert: FleetgaugeProfileExportFailing
        expr: max(fleetgauge_profile_export_up) == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: ClusterProfiles are not up to date; the log of an api process says why.

  - name: fleetgauge-agent
    rules:
      - alert: FleetgaugeAgentCannotRead
        expr: fleetgauge_agent_section_up{section=~"nodes|pods"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} cannot read {{ $labels.section }}.'
      - alert: FleetgaugeAgentCannotPush
        expr: time() - fleetgauge_agent_last_push_timestamp_seconds > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The hub accepts no snapshots from {{ $labels.instance }}.'
