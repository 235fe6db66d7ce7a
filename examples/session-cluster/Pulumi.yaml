name: flink-session-cluster
description: A session cluster, and three ways to give it a job
runtime: nodejs
