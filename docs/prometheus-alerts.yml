groups:
  - name: backpressure
    rules:
      - alert: BackpressureRefusingWork
        expr: rate(backpressure_refusals_total[2m]) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} keeps refusing or discarding work ({{ $labels.reason }})"

      - alert: BackpressureNearCapacity
        expr: (backpressure_queued + backpressure_running) / backpressure_capacity > 0.8
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} is {{ $value | humanizePercentage }} full"

      - alert: BackpressureStalled
        expr: >-
          backpressure_oldest_age_seconds > 600
          and sum without (outcome) (rate(backpressure_outcomes_total{outcome=~"completed|failed|timed-out"}[10m])) == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.queue }} has work waiting and has finished none in 10 minutes"

      - alert: BackpressureTasksStuck
        expr: backpressure_stuck > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.queue }} has {{ $value }} tasks that run far longer than their method usually does"

      - alert: BackpressureTasksFailing
        expr: >-
          sum without (outcome) (rate(backpressure_outcomes_total{outcome=~"failed|timed-out"}[5m]))
          / sum without (outcome) (rate(backpressure_outcomes_total{outcome=~"completed|failed|timed-out"}[5m])) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of the work of {{ $labels.queue }} fails"

      # A hold is the gate doing its job. Only one that hardly ever lifts needs a person.
      - alert: BackpressureHeldByResource
        expr: avg_over_time(backpressure_held_by[5m]) > 0.8
        for: 30m
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.queue }} has been short of {{ $labels.resource }} for 30 minutes"

      # An unavailable resource reads NaN, the one value that differs from itself.
      - alert: BackpressureResourceUnavailable
        expr: >-
          backpressure_threshold
          and ignoring (queue) (backpressure_resource_load != backpressure_resource_load)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.resource }} cannot be read, so it no longer protects {{ $labels.queue }}"
