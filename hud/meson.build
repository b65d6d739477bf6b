# SPDX-License-Identifier: MIT

files_vprof_hud = files('vprof_hud.c', 'vprof_hud_graphs.c')
