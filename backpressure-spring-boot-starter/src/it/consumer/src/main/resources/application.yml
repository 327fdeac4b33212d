backpressure:
  executors:
    work:
      max-concurrency: 4
      capacity: 10
    reports:
      type: resource-constraining
  web.enabled: true
  readiness:
    enabled: true
    after: 0s
server:
  address: 127.0.0.1
  port: 0
management:
  endpoints.web.exposure.include: backpressure, health, queues, prometheus
  endpoint.health:
    show-details: always
    probes.enabled: true
spring.datasource.hikari.maximum-pool-size: 7
spring.main.banner-mode: off
