# The recipes of the images that add something to Flink's, and of the file server. Sourced by `images`.

variant_inputs() {
  digest "$here"/{images,image/{variants.sh,entrypoint.sh,Counter.java}} "$checkout"/examples/beam/pipeline/{pom.xml,src/main/java/*}
}

# variant VERSION NAME: completes the image flink:VERSION-NAME, which is Flink's with the folder $out/top over it.
variant() {
  local version=$1 top=$out/top
  build "$version"
  [[ ! -d $top/opt/flink ]] || chown -R 9999:9999 "$top/opt/flink"
  layer "$top"
  rm -r "$top"
  mv "$top.tar" "$out/$2.tar"
  ln "$LAB/images/$version/top.tar" "$out/"
  describe "lab.invalid/flink:$version-$2" "$(jq .config "$LAB/images/$version/config.json")" \
    java.tar "flink-$version.tar" top.tar "$2.tar"
}

# In opt/, where the official image has it.
add_s3_plugins() {
  local name
  for name in presto $([[ $1 == 1.* ]] || echo hadoop); do
    mvn -B -q dependency:copy -Dartifact="org.apache.flink:flink-s3-fs-$name:$1" -DoutputDirectory="$out/top/opt/flink/opt"
  done
}

# Flink with its S3 plugin. The newer also has SeaweedFS to be the S3 server.
s3_image() {
  local version=1.18.1
  if [[ $1 == s3 ]]; then
    version=2.3.0
    conda_prefix "$PWD/seaweedfs" seaweedfs
    install -D seaweedfs/bin/weed "$out/top/usr/bin/weed"
  fi
  add_s3_plugins "$version"
  variant "$version" s3
}

# add_python PIP_REQUIREMENT
add_python() {
  local home=$out/top/opt/python
  conda_prefix "$PWD/python311" python=3.11 pip
  mkdir -p "$out"/top/{opt,usr/bin}
  cp -a python311 "$home"
  "$home/bin/python" -m pip install -q --root-user-action ignore "$1" "setuptools<80"
  ln -s /opt/python/bin/python "$out/top/usr/bin/python"
}

python_image() {
  add_python apache-flink==2.2.1
  variant 2.2.1 python
}

# Also builds the jar of the Beam example, which stays outside the image.
beam_image() {
  cp -r "$checkout/examples/beam/pipeline" "$out/pipeline"
  mvn -B -q -f "$out/pipeline/pom.xml" package
  mv "$out/pipeline/target/pipeline.jar" "$out/"
  rm -r "$out/pipeline"
  add_python apache-beam==2.70.0
  variant 1.20.5 beam
}

# Debian's nginx, for FlinkArtifactStore.
files_image() {
  [[ -f nginx.tar ]] || {
    say "building a Debian base with nginx"
    mmdebstrap --quiet --variant=extract --include=nginx,dash,coreutils bookworm nginx.tmp.tar
    mv nginx.tmp.tar nginx.tar
  }
  describe lab.invalid/nginx:1 '{"Env": ["PATH=/usr/sbin:/usr/bin:/sbin:/bin"]}' nginx.tar
}
