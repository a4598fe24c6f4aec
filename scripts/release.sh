#!/usr/bin/env bash
# Builds static archives and their checksums from a git checkout.
#
#   scripts/release.sh [OS/ARCH...]
#
# VERSION is what the binaries say they are (default: git describe). DIST is where the archives go
# (default: dist in the checkout).
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
version=${VERSION:-$(git -C "$root" describe --tags --always --dirty)}
if (($# == 0)); then
  set -- {linux,darwin,windows}/{amd64,arm64}
fi

refuse() {
  echo "release.sh: $1" >&2
  exit 2
}

[[ $version =~ ^[A-Za-z0-9][A-Za-z0-9._+-]*$ ]] || refuse "the version '$version' cannot be part of a file name; set VERSION"
known=$(go tool dist list)
for platform; do
  grep -qxF -- "$platform" <<<"$known" || refuse "'$platform' is not a platform such as linux/amd64; see go tool dist list"
done

mkdir -p "${DIST:=$root/dist}"
dist=$(cd "$DIST" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$root"

archives=()
for platform; do
  os=${platform%/*} arch=${platform#*/}
  name=schedlint_${version}_${os}_$arch
  binary=$scratch/schedlint archive=$name.tar.gz
  if [[ $os == windows ]]; then
    binary+=.exe archive=$name.zip
  fi
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -o "$binary" \
    -ldflags "-s -w -X github.com/schedlint/schedlint/lint/cli.version=$version" .
  # git writes both formats alike on every system, with the commit's date and no owner.
  git -c tar.umask=022 archive --output="$dist/$archive" --prefix="$name/" --add-file="$binary" HEAD README.md docs
  archives+=("$archive")
  echo "$dist/$archive"
done

cd "$dist"
if command -v sha256sum >/dev/null; then
  sha256sum "${archives[@]}"
else
  shasum -a 256 "${archives[@]}"
fi >checksums.txt
echo "$dist/checksums.txt"
