# Copy to .github/workflows/. Set the variable PULUMI_STACK, and the secrets PULUMI_ACCESS_TOKEN and KUBECONFIG (the
# file's contents, for an account that may only read).
name: Flink preview

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: flink-preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  preview:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    env:
      STACK: ${{ vars.PULUMI_STACK }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: pulumi/actions@v6
      - run: npm ci

      - name: Write the kubeconfig
        env:
          CONTENTS: ${{ secrets.KUBECONFIG }}
        run: |
          (umask 077 && printenv CONTENTS >"$RUNNER_TEMP/kubeconfig")
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >>"$GITHUB_ENV"

      - name: Preview
        # The plan reports a preview that failed, and the last step fails for it.
        continue-on-error: true
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        run: pulumi preview --stack "$STACK" --json >"$RUNNER_TEMP/preview.json"

      - name: Comment with the plan
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: |
          npx --no -- pulumi-flink plan "$RUNNER_TEMP/preview.json" >"$RUNNER_TEMP/plan.md" || test -s "$RUNNER_TEMP/plan.md"
          cat "$RUNNER_TEMP/plan.md" >>"$GITHUB_STEP_SUMMARY"
          gh pr comment "$PULL_REQUEST" --body-file "$RUNNER_TEMP/plan.md" --edit-last --create-if-none

      - name: Check the policies
        env:
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
        run: >-
          pulumi preview --stack "$STACK"
          --policy-pack node_modules/pulumi-flink/policies/correctness
          --policy-pack node_modules/pulumi-flink/policies/production

      - name: Fail on state loss, unless the pull request has the label drop-state
        env:
          MAY_DROP_STATE: ${{ contains(github.event.pull_request.labels.*.name, 'drop-state') }}
        run: |
          gate=(--fail-on state-loss)
          if [[ $MAY_DROP_STATE == true ]]; then gate=(); fi
          npx --no -- pulumi-flink plan "$RUNNER_TEMP/preview.json" "${gate[@]}"
