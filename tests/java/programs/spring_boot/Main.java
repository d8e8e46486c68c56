package spring_boot;

import org.springframework.boot.*;
import org.springframework.boot.autoconfigure.*;
import org.springframework.context.*;
import org.springframework.context.annotation.*;
import org.springframework.stereotype.*;
import org.springframework.web.bind.annotation.*;
import org.springframework.web.servlet.*;

//! stubs
//! main Main
// A `main` that starts Spring reaches the beans, but not the tests or the other mains.
@Service class Greeter { void greet() {} void warmUp() {} static Object route() { return null; } }
@RestController class Home { @GetMapping void index() {} }
class Timing implements HandlerInterceptor { public boolean preHandle(Object handler) { return true; } }
class Unregistered implements HandlerInterceptor { public boolean preHandle(Object handler) { return true; } }
class HomeTest { @org.junit.Test public void works() {} }
class Tool { public static void main(String[] args) {} }

@SpringBootApplication class Main {
    @Bean CommandLineRunner runner(Greeter greeter) { return arguments -> greeter.warmUp(); }

    public static void main(String[] args) {
        new Timing();
        org.springframework.web.servlet.function.HandlerFunction route = request -> Greeter.route();
        ApplicationContext context = SpringApplication.run(Main.class, args);
        if (context != null) context.getBean(Greeter.class).greet();
        //? greet calls {Greeter.greet}
        //? reachable Home.index, Greeter.warmUp, Greeter.route, Timing.preHandle
        //? unreachable HomeTest.works, Tool.main, Unregistered.preHandle
        //? steensgaard, rta, cha: reachable Home.index, Greeter.greet, Greeter.warmUp
    }
}
