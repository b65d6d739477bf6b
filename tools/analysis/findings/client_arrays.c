/* SPDX-License-Identifier: MIT */

#include "rule.h"

const struct vprof_rule_page vprof_page_client_arrays = {
   .why = "The host cannot read the program's memory. So on each draw Mesa scans the indices "
          "for their range, copies those vertices into a buffer, and sends it. glBegin costs a "
          "GL call for each attribute of each vertex as well.",
   .fix = "Put geometry that does not change in a buffer object or a display list, once.",
   .before = "glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, vertices);\n"
             "glDrawArrays(GL_TRIANGLES, 0, count);\n",
   .after = "glBindBuffer(GL_ARRAY_BUFFER, buffer); /* filled once, by glBufferData */\n"
            "glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);\n"
            "glDrawArrays(GL_TRIANGLES, 0, count);\n",
};

void
vprof_check_client_arrays(struct vprof_check *check)
{
   vprof_found_slow_path(
      check, &(struct vprof_slow_path_rule){
                VPROF_SLOW_CLIENT_ARRAYS, "copy", .saves = VPROF_SAVES_ALL,
                .gl_calls = "^gl(Begin|End|(Vertex|Color|Normal|TexCoord|MultiTexCoord)[1-4].*)$"});
}
