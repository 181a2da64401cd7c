<?xml version="1.0" encoding="UTF-8" ?>
<precice-configuration>
  <log>
    <sink filter="%Severity% > info" />
  </log>

  <data:vector name="Displacement" />
  <data:vector name="Force" />

  <mesh name="Solid-Mesh" dimensions="3">
    <use-data name="Displacement" />
    <use-data name="Force" />
  </mesh>

  <!-- Fluid provides no mesh and has no mapping tag. It reads and writes on the solid's mesh, through rbfmap. -->
  <participant name="Fluid">
    <receive-mesh name="Solid-Mesh" from="Solid" api-access="true" />
    <read-data name="Displacement" mesh="Solid-Mesh" />
    <write-data name="Force" mesh="Solid-Mesh" />
  </participant>

  <participant name="Solid">
    <provide-mesh name="Solid-Mesh" />
    <write-data name="Displacement" mesh="Solid-Mesh" />
    <read-data name="Force" mesh="Solid-Mesh" />
  </participant>

  <m2n:sockets acceptor="Solid" connector="Fluid" />

  <coupling-scheme:serial-explicit>
    <participants first="Solid" second="Fluid" />
    <max-time value="1" />
    <time-window-size value="0.25" />
    <exchange data="Displacement" mesh="Solid-Mesh" from="Solid" to="Fluid" />
    <exchange data="Force" mesh="Solid-Mesh" from="Fluid" to="Solid" />
  </coupling-scheme:serial-explicit>
</precice-configuration>
