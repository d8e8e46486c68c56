<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE web-app PUBLIC "-//Sun Microsystems, Inc.//DTD Web Application 2.3//EN" "web-app_2_3.dtd">
<web-app>
  <servlet>
    <servlet-class>
      servlets.Legacy
    </servlet-class>
  </servlet>
  <!-- <servlet><servlet-class>servlets.NoServlet</servlet-class></servlet> -->
</web-app>
