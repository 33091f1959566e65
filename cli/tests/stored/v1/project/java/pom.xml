<project>
  <artifactId>cart</artifactId>
</project>
