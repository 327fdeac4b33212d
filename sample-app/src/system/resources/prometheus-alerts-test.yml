rule_files:
  - ../../../../docs/prometheus-alerts.yml

tests:
  - name: steady refusals fire and one burst does not
    interval: 30s
    input_series:
      - { series: 'backpressure_refusals_total{queue="a",reason="full"}', values: 0+5x20 }
      - { series: 'backpressure_refusals_total{queue="b",reason="full"}', values: 0 0 100x18 }
    alert_rule_test:
      - { alertname: BackpressureRefusingWork, eval_time: 4m, exp_alerts: [] }
      - alertname: BackpressureRefusingWork
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: a, reason: full, severity: warning }
            exp_annotations: { summary: "a keeps refusing or discarding work (full)" }

  - name: running work counts towards the capacity
    interval: 30s
    input_series:
      - { series: 'backpressure_queued{queue="a"}', values: 70x20 }
      - { series: 'backpressure_running{queue="a"}', values: 20x20 }
      - { series: 'backpressure_capacity{queue="a"}', values: 100x20 }
      - { series: 'backpressure_queued{queue="b"}', values: 70x20 }
      - { series: 'backpressure_running{queue="b"}', values: 5x20 }
      - { series: 'backpressure_capacity{queue="b"}', values: 100x20 }
    alert_rule_test:
      - { alertname: BackpressureNearCapacity, eval_time: 4m, exp_alerts: [] }
      - alertname: BackpressureNearCapacity
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: a, severity: warning }
            exp_annotations: { summary: "a is 90% full" }

  - name: a stalled queue fires, and a slow or an idle one does not
    interval: 30s
    input_series:
      - { series: 'backpressure_oldest_age_seconds{queue="a"}', values: 0+30x30 }
      - { series: 'backpressure_outcomes_total{queue="a",outcome="completed"}', values: 7x30 }
      - { series: 'backpressure_outcomes_total{queue="a",outcome="rejected"}', values: 0+9x30 }
      - { series: 'backpressure_oldest_age_seconds{queue="slow"}', values: 0+30x30 }
      - { series: 'backpressure_outcomes_total{queue="slow",outcome="completed"}', values: 0+1x30 }
      - { series: 'backpressure_oldest_age_seconds{queue="idle"}', values: 0x30 }
      - { series: 'backpressure_outcomes_total{queue="idle",outcome="completed"}', values: 7x30 }
    alert_rule_test:
      - { alertname: BackpressureStalled, eval_time: 9m, exp_alerts: [] }
      - alertname: BackpressureStalled
        eval_time: 13m
        exp_alerts:
          - exp_labels: { queue: a, severity: critical }
            exp_annotations: { summary: "a has work waiting and has finished none in 10 minutes" }

  - name: stuck tasks fire only if they stay
    interval: 30s
    input_series:
      - { series: 'backpressure_stuck{queue="a"}', values: 70x20 }
      - { series: 'backpressure_stuck{queue="b"}', values: 1x4 0x16 }
    alert_rule_test:
      - { alertname: BackpressureTasksStuck, eval_time: 4m, exp_alerts: [] }
      - alertname: BackpressureTasksStuck
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: a, severity: warning }
            exp_annotations: { summary: "a has 70 tasks that run far longer than their method usually does" }

  - name: many failures fire and a few do not
    interval: 30s
    input_series:
      - { series: 'backpressure_outcomes_total{queue="a",outcome="failed"}', values: 0+10x30 }
      - { series: 'backpressure_outcomes_total{queue="a",outcome="timed-out"}', values: 0+15x30 }
      - { series: 'backpressure_outcomes_total{queue="a",outcome="completed"}', values: 0+75x30 }
      - { series: 'backpressure_outcomes_total{queue="b",outcome="failed"}', values: 0+5x30 }
      - { series: 'backpressure_outcomes_total{queue="b",outcome="completed"}', values: 0+95x30 }
    alert_rule_test:
      - { alertname: BackpressureTasksFailing, eval_time: 9m, exp_alerts: [] }
      - alertname: BackpressureTasksFailing
        eval_time: 13m
        exp_alerts:
          - exp_labels: { queue: a, severity: warning }
            exp_annotations: { summary: "25% of the work of a fails" }

  - name: a hold fires only if it lasts
    interval: 30s
    input_series:
      - { series: 'backpressure_held_by{queue="a",resource="cpu"}', values: 1x70 }
      - { series: 'backpressure_held_by{queue="a",resource="heap"}', values: 1x20 0x50 }
    alert_rule_test:
      - { alertname: BackpressureHeldByResource, eval_time: 29m, exp_alerts: [] }
      - alertname: BackpressureHeldByResource
        eval_time: 32m
        exp_alerts:
          - exp_labels: { queue: a, resource: cpu, severity: info }
            exp_annotations: { summary: "a has been short of cpu for 30 minutes" }

  - name: an unreadable resource fires only if it has a threshold
    interval: 30s
    input_series:
      - { series: 'backpressure_threshold{queue="a",resource="db"}', values: 0.8x20 }
      - { series: 'backpressure_threshold{queue="a",resource="cpu"}', values: 0.9x20 }
      - { series: 'backpressure_resource_load{resource="db"}', values: NaN+0x20 }
      - { series: 'backpressure_resource_load{resource="cpu"}', values: 0.95x20 }
      - { series: 'backpressure_resource_load{resource="load-average"}', values: NaN+0x20 }
    alert_rule_test:
      - { alertname: BackpressureResourceUnavailable, eval_time: 4m, exp_alerts: [] }
      - alertname: BackpressureResourceUnavailable
        eval_time: 6m
        exp_alerts:
          - exp_labels: { queue: a, resource: db, severity: warning }
            exp_annotations: { summary: "db cannot be read, so it no longer protects a" }
