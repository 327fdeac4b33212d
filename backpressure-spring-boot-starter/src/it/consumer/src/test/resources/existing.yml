backpressure:
  executors:
    taskExecutor:
    mail:
    reports:
      type: resource-constraining
    events:
      capacity: 1
  web.enabled: true
spring:
  main.banner-mode: off
  modulith.events.jdbc.schema-initialization.enabled: true
