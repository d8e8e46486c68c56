package spring_beans;

import jakarta.annotation.*;
import jakarta.inject.*;
import java.lang.annotation.*;
import java.util.*;
import org.springframework.beans.factory.*;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.*;
import org.springframework.stereotype.*;

//! stubs
//! jdk
// Beans are injected by type, and narrowed by a name, a qualifier or `@Primary`.
@Retention(RetentionPolicy.RUNTIME) @Service @interface UseCase {}
@Retention(RetentionPolicy.RUNTIME) @jakarta.inject.Qualifier @interface Urgent {}

interface Sender { void send(); default void flush() {} }
@Component @Primary class Mail implements Sender { public void send() {} }
@Component("text") class Sms implements Sender { public void send() {} }
@Component @Urgent class Pager implements Sender { public void send() {} }
class Fax implements Sender { public void send() {} }

interface Clock { void tick(); }
class SystemClock implements Clock {
    @Autowired Mail mail;

    public void tick() { mail.send(); }
    //? send calls {Mail.send}
    void start() {}
}
class FixedClock implements Clock { public void tick() {} }
class Pool { void lend() {} }
@Component class Pools implements FactoryBean<Pool> { public Pool getObject() { return new Pool(); } } // @pool
@Configuration class Wiring {
    @Bean(initMethod = "start") Clock clock(Sms sms) { return new SystemClock(); } // @clock
    Clock spare() { return new FixedClock(); }
    //? reachable SystemClock.start
    //? unreachable Wiring.spare, FixedClock.tick, Fax.send
}

@UseCase class Billing implements InitializingBean {
    final Sender primary;
    @Autowired @Qualifier("text") Sender named;
    @Resource(name = "pager") Sender resource;
    @Inject @Urgent Sender urgent;
    @Autowired List<Sender> all;
    @Autowired Map<String, Sender> byName;
    @Autowired Provider<Clock> clocks;
    @Value("${currency}") String currency;
    Pool pool;

    Billing(Sender primary) { this.primary = primary; }

    @Autowired void lendFrom(Pool pool) { this.pool = pool; }

    @PostConstruct private void check() {
        Sender first = primary, second = named, third = urgent, fourth = resource;
        //? first -> {<bean spring_beans.Mail>}
        //? second -> {<bean spring_beans.Sms>}
        //? third -> {<bean spring_beans.Pager>}
        //? fourth -> {<bean spring_beans.Pager>}
        for (Sender each : all) each.send();
        //? send calls {Mail.send, Sms.send, Pager.send}
        byName.get("text").send();
        //? send calls {Mail.send, Sms.send, Pager.send}
        Clock clock = clocks.get();
        //? clock -> {clock}
        clock.tick();
        Pool made = pool;
        //? made -> {pool}
        String text = currency;
        //? text -> {<entry java.lang.String>}
    }

    public void afterPropertiesSet() {}
    public void refund() {}
    //? reachable Billing.afterPropertiesSet
    //? unreachable Billing.refund
}
class Driver {
    public static void main(String[] args) {
        Billing billing = new Billing(new Mail());
        billing.lendFrom(new Pools().getObject());
        billing.afterPropertiesSet();
        ((SystemClock) new Wiring().clock(new Sms())).start();
    }
}
