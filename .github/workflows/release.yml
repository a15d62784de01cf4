# See docs/releasing.md. No job uses a cache, which another workflow could have filled.
name: Release
on:
  workflow_dispatch:
    inputs:
      version:
        description: The version, as X.Y.Z or X.Y.Z-rc.1
        required: true
permissions: {}
concurrency: release
env:
  VERSION: ${{ inputs.version }}
jobs:
  archives:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
        with:
          micromamba-version: 2.9.0-0
          init-shell: none
      - run: .ci/release build "$VERSION"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: archives
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/checksums.txt

  # A job of its own, so that no npm package runs beside the archives or a token that can write.
  extension:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: npm ci --ignore-scripts && npx @vscode/vsce package
        working-directory: integrations/vscode
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: extension
          path: integrations/vscode/*.vsix

  publish:
    needs: [archives, extension]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # the tag and the release
      id-token: write # to sign the attestation
      attestations: write # to store it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: archives
          path: dist
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: extension
          path: dist/extension
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-path: |
            dist/*.tar.gz
            dist/*.zip
            dist/extension/*.vsix
      - name: Tag the pin's commit, and publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          commit=$(.ci/release tag "$VERSION" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/v$VERSION")
          gh auth setup-git
          git push origin "refs/tags/v$VERSION"
          prerelease=false
          if [[ $VERSION == *-* ]]; then prerelease=true; fi
          gh release create "v$VERSION" --verify-tag --prerelease="$prerelease" --generate-notes \
            --notes "\`uses: $GITHUB_REPOSITORY@$commit # v$VERSION\`" \
            dist/*.tar.gz dist/*.zip dist/checksums.txt dist/extension/*.vsix

  image:
    needs: publish
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write # the image
      id-token: write # to sign the attestation
      attestations: write # to store it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: push
        name: Build and push
        env:
          TOKEN: ${{ github.token }}
        run: |
          name=ghcr.io/${GITHUB_REPOSITORY,,}
          docker build --build-arg "VERSION=$VERSION" --tag "$name:$VERSION" .
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          docker push "$name:$VERSION"
          pinned=$(docker inspect --format '{{index .RepoDigests 0}}' "$name:$VERSION")
          printf 'name=%s\ndigest=%s\n' "$name" "${pinned#*@}" >>"$GITHUB_OUTPUT"
          echo "\`uses: docker://$pinned # v$VERSION\`" >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-name: ${{ steps.push.outputs.name }}
          subject-digest: ${{ steps.push.outputs.digest }}

  try:
    needs: publish
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: refs/tags/v${{ inputs.version }}
          persist-credentials: false
      - name: Download the release as the action does, and start it
        shell: bash
        env:
          GOPROXY: "off" # a build from source would hide a download that fails
        run: GITHUB_ACTION_PATH=$GITHUB_WORKSPACE installer/bootstrap.sh --version | grep -Fx "a3s-action $VERSION"
