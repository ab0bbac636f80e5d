name: Image

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: ${{ github.workflow }}

jobs:
  publish:
    name: publish
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      packages: write # the image
    env:
      IMAGE: ghcr.io/skillverdict/skillverdict
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Build
        run: >-
          docker build --tag "$IMAGE:$GITHUB_REF_NAME" --tag "$IMAGE:${GITHUB_REF_NAME%%.*}"
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .

      - name: Run it on the passing example
        run: >-
          docker run --rm --volume "$PWD:/github/workspace" --workdir /github/workspace
          --env INPUT_CONFIG=examples/passing/skills-eval.yaml "$IMAGE:$GITHUB_REF_NAME"

      - name: Push
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<< "$TOKEN"
          docker push --all-tags "$IMAGE"
