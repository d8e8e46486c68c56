<beans xmlns="http://www.springframework.org/schema/beans" xmlns:p="http://www.springframework.org/schema/p"
       xmlns:task="http://www.springframework.org/schema/task">
  <bean id="disk" class="spring_xml.Disk"/>
  <bean name="backup, spare" class="spring_xml.Disk"/>
  <bean id="cloud" class="spring_xml.Cloud" factory-method="connect"><constructor-arg value="here"/></bean>
  <bean id="base" abstract="true"><property name="inherited"><ref bean="spare"/></property></bean>
  <bean id="archive" class="spring_xml.Archive" parent="base" init-method="open" p:third-store-ref="cloud">
    <constructor-arg ref="disk"/>
    <property name="second"><bean class="spring_xml.Memory"/></property>
  </bean>
  <task:scheduled-tasks><task:scheduled ref="archive" method="sweep" fixed-delay="1"/></task:scheduled-tasks>
</beans>
