<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-emotion-audit">
    <comment>Emotion audit</comment>
    <comment xml:lang="es">Auditoría de emociones</comment>
    <comment xml:lang="pt">Auditoria de emoções</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="emotion-audit"/>
    <glob pattern="*.audit"/>
  </mime-type>
</mime-info>
