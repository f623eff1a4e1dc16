<?xml version="1.0" encoding="UTF-8"?>
<?eclipse version="3.4"?>
<plugin>
  <extension point="org.eclipse.jdt.ls.core.delegateCommandHandler">
    <delegateCommandHandler class="idegate.Commands">
      <command id="idegate.update"/>
      <command id="idegate.facts"/>
      <command id="idegate.problems"/>
      <command id="idegate.declarations"/>
      <command id="idegate.librarySource"/>
    </delegateCommandHandler>
  </extension>
</plugin>
