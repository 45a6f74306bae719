# Add to .gitlab-ci.yml. The runners need profdb and ncu on PATH, a tag for their GPU, and a cache that they
# share. Replace `make benchmark`, and ./benchmark, with your own.
stages: [test, deploy]

.history: &history
  key: profdb
  paths: [history.sqlite]
  unprotect: true # merge requests read what the default branch wrote

# A database is worked on in a fresh folder, since SQLite would apply any log that lay beside it.
.open: &open |
  export PROFDB_DB="$(mktemp -d .profdb-job-XXXXXX)/profdb.sqlite"
  if [ -f history.sqlite ]; then mv history.sqlite "$PROFDB_DB"; fi
  rm -f history.sqlite-*

gate:
  stage: test
  interruptible: false # Once it has started, a newer push does not cancel the pipeline.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  parallel:
    matrix:
      - GPU: [a100, h100]
  tags: [$GPU]
  variables:
    GIT_DEPTH: 0 # so that git can tell which commits of the default branch this one has
  cache:
    <<: *history
    policy: pull
  script:
    - rm -rf runs && mkdir runs
    - make benchmark
    - *open
    # Only the default branch may start without a baseline. A merge request that finds none has not been checked.
    - if [ "$CI_PIPELINE_SOURCE" = merge_request_event ]; then set --; else set -- --allow no-baseline; fi
    - >
      profdb gate "$@" --markdown "gate-$GPU.md" --junit "gate-$GPU.xml" --html "gate-$GPU.html"
      -- ncu --set full --import-source yes -o {} ./benchmark && status=0 || status=$?
    - profdb backup "runs/$GPU.sqlite"
    - profdb check --db "runs/$GPU.sqlite" || { rm "runs/$GPU.sqlite"; exit 2; }
    - exit "$status"
  artifacts:
    when: always
    expire_in: 1 week
    paths: [gate-*, runs/]
    reports:
      junit: gate-$GPU.xml

# Each job above had its own copy of the history. One job at a time adds their runs to the newest one.
history:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  tags: [a100]
  interruptible: false
  resource_group: profdb-history # Jobs queue here, however many.
  cache: *history # It is saved only if the job passes.
  script:
    - *open
    - profdb merge runs/*.sqlite
    - profdb backup history.sqlite
    - profdb check --db history.sqlite
