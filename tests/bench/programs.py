# SPDX-License-Identifier: MIT
"""Whether `run` and `diagnose` agree on Debian's programs."""

import json
import shutil

# The verdicts that bear a limit out. A software renderer does vertex work on the host's CPU.
VERDICTS = {
    "gpu": "fragment texture raster overdraw multisample blit compute".split(),
    "host-cpu": "vertex lights draw-calls state".split(),
}

PAGE = """<canvas id="canvas" width="500" height="400"></canvas><script>
const gl = canvas.getContext('webgl'), program = gl.createProgram();
for (const [stage, source] of [
  [gl.VERTEX_SHADER, 'attribute vec4 a; varying vec4 v; void main() { gl_Position = v = a; }'],
  [gl.FRAGMENT_SHADER, `precision highp float; varying vec4 v; void main() { vec4 c = v;
    for (int i = 0; i < 40; i++) c = fract(sin(c + c.yzwx) * 3.1); gl_FragColor = c; }`],
]) {
  const shader = gl.createShader(stage);
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
gl.useProgram(program);
gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
gl.bufferData(gl.ARRAY_BUFFER, new Float32Array([-1, -1, 3, -1, -1, 3]), gl.STATIC_DRAW);
gl.enableVertexAttribArray(0);
gl.vertexAttribPointer(0, 2, gl.FLOAT, false, 0, 0);
(function draw() { gl.drawArrays(gl.TRIANGLES, 0, 3); requestAnimationFrame(draw); })();
</script>"""

# Each runs until it is stopped. The number is the seconds that `run` gets.
COMMANDS = [
    (6, "glmark2 --benchmark terrain:duration=1000"),
    (45, "/usr/games/supertuxkart --no-start-screen --track=sandtrack --numkarts=3 --no-sound"
         " --profile-time=1000 --windowed --screensize=640x480"),
    (20, "/usr/games/openarena +set r_fullscreen 0 +set r_mode 3 +set s_initsound 0"
         " +set com_introplayed 1 +map oa_dm4"),
    (12, "chromium --no-sandbox --use-angle=gl --ignore-gpu-blocklist --user-data-dir=chromium"
         " --no-first-run --disable-background-networking --window-size=700,600 page.html"),
]


def programs(profiler, _rounds):
    (profiler.folder / "page.html").write_text(PAGE)
    env = {"HOME": str(profiler.folder)}

    print(f"\n{'program':30}{'run':20}{'diagnose':24}agree")
    for seconds, text in COMMANDS:
        command = text.split()
        name = command[0].rpartition("/")[2]
        if not shutil.which(command[0]):
            print(f"  {name:28}not installed")
            continue

        stopped = ["timeout", "--kill-after", 2, seconds, *command]
        profiler.command("run", "-o", f"{name}.vprof", "--", *stopped, env=env)
        summary = json.loads(profiler.command("report", f"{name}.vprof", "--format", "json").stdout)
        result = json.loads(
            profiler.command("diagnose", "--format", "json", "--", *command, env=env).stdout
        )
        limit, verdict = summary["limit"], result["verdict"]
        found = f"{verdict} in {result['elapsed_ns'] / 1e9:.0f} s"
        agree = verdict in VERDICTS.get(limit, [limit])
        print(f"  {name:28}{limit or 'not known':20}{found:24}{'yes' if agree else 'no'}")
