backpressure:
  executors:
    thumbnails:                      # CPU and heap: starts what the machine has room for
      type: resource-constraining
      capacity: 500                  # small, so that one flood overflows it
      shutdown:
        mode: cancel                 # a thumbnail can be made again, so Ctrl-C need not wait
    notifications:                   # blocking HTTP: as many calls as the gateway allows
      type: elastic
      max-concurrency: 16
      capacity: 200
      overflow: block                # a slow gateway slows the thumbnails down
      block-timeout: 10s
  channels:                          # transport only; the policy is in the code
    albums:                          # coalescing: an album has one render running and one waiting
      capacity: 8
    captions:                        # ordered for each photo, deduplicated and retried
      capacity: 100
      concurrency: 4
  web:
    enabled: true                    # a refusal inside a request is answered with 503
    retry-after: 1s

management:
  endpoints:
    web:
      exposure:
        include: backpressure, health, queues, prometheus
  endpoint:
    health:
      show-details: always

server:
  address: 127.0.0.1                 # whoever can reach the sample can flood it

spring:
  application:
    name: sample-app
  mvc:
    problemdetails:
      enabled: true
