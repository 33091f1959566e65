#!/usr/bin/env bash
# The Action's first step: downloads a release, and unpacks it once its checksum and provenance hold.
set -euo pipefail

fail() {
  printf 'error: %s\nhelp: %s\n' "$1" "$2" >&2
  exit 2
}

readonly own_binary="install testaudit in an earlier step, and set the input 'binary'"

case "$RUNNER_OS-$RUNNER_ARCH" in
  Linux-X64) archive=testaudit-x86_64-unknown-linux-gnu.tar.gz ;;
  Linux-ARM64) archive=testaudit-aarch64-unknown-linux-gnu.tar.gz ;;
  macOS-X64) archive=testaudit-x86_64-apple-darwin.tar.gz ;;
  macOS-ARM64) archive=testaudit-aarch64-apple-darwin.tar.gz ;;
  Windows-X64) archive=testaudit-x86_64-pc-windows-msvc.tar.gz ;;
  *) fail "no release is built for $RUNNER_OS on $RUNNER_ARCH" "$own_binary" ;;
esac

repository=${INPUT_REPOSITORY:-}
[[ -n $repository ]] || fail "a local action has no repository to download from" "set the input 'repository', or $own_binary"
command -v gh >/dev/null || fail "the GitHub CLI, which verifies the download, is missing" "install gh, or $own_binary"

# The manifest beside the action names its version, whether a tag, a branch or a commit pins it.
version=${INPUT_VERSION:-$(sed -n 's/^version = "\([^"]*\)".*/\1/p' "$GITHUB_ACTION_PATH/Cargo.toml")}
tag=v${version#v}

cd "$(mktemp -d "$RUNNER_TEMP/testaudit.XXXXXX")"
gh release download "$tag" --repo "$repository" --pattern "$archive" --pattern SHA256SUMS ||
  fail "cannot download $archive of $repository $tag" "set the input 'version' to a published release"

if command -v sha256sum >/dev/null; then sum=$(sha256sum <"$archive"); else sum=$(shasum -a 256 <"$archive"); fi
grep -qxF "${sum%% *}  $archive" SHA256SUMS ||
  fail "$archive does not match its checksum" "run the job again, and report it if it happens again"

gh attestation verify "$archive" --repo "$repository" --source-ref "refs/tags/$tag" \
  --signer-workflow "$repository/.github/workflows/release.yml" ||
  fail "nothing proves that the release workflow of $repository built $archive" "do not run it; $own_binary"

tar -xzf "$archive"
echo "binary=$PWD/testaudit" >>"$GITHUB_OUTPUT"
