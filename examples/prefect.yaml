# Spreads studies over the workers of a Prefect work pool. Each worker's machine needs forewarn
# installed, and must see the studies at these paths.
name: forewarn
pull: []

definitions:
  study: &study
    entrypoint: forewarn.flows.run_study
    work_pool: { name: studies }
    concurrency_limit: { limit: 1, collision_strategy: CANCEL_NEW }
    schedules:
      - { cron: "0 6 * * 1", timezone: Europe/Lisbon }

deployments:
  - <<: *study
    name: biology
    parameters: { path: /srv/studies/biology }
  - <<: *study
    name: history
    parameters: { path: /srv/studies/history }
