package spring_web;

import jakarta.persistence.*;
import jakarta.servlet.http.*;
import java.util.*;
import org.springframework.beans.factory.annotation.*;
import org.springframework.boot.context.properties.*;
import org.springframework.context.*;
import org.springframework.context.event.EventListener;
import org.springframework.data.repository.*;
import org.springframework.jdbc.core.*;
import org.springframework.scheduling.annotation.*;
import org.springframework.stereotype.*;
import org.springframework.ui.*;
import org.springframework.web.bind.annotation.*;

//! stubs
//! jdk
// A controller's parameters are bound, its results are written out, and the beans that Spring makes itself answer.
class Line { void setCount(int count) {} void check() {} }
class Form {
    List<Line> lines;
    public void setLines(List<Line> lines) { this.lines = lines; }
    boolean isFilled() { return true; }
    public void clear() {}
}
enum Currency { EURO }
record Price(long cents, Currency currency) {}
class Receipt {
    public Price getPrice() { return new Price(1, Currency.EURO); }
    public void print() {}
}
class Banner { public String getText() { return ""; } }
class Secret { public String getText() { return ""; } }
@Entity class Pet {
    void feed() {}
    public void setName(String name) {}
    @PrePersist void stamp() {}
}
class Row { void use() {} }
class Total { void add() {} }
@Component class Checks implements org.springframework.validation.Validator {
    public void validate(Object target) { ((Form) target).isFilled(); }
    //? isFilled calls {Form.isFilled}
}
interface Pets extends CrudRepository<Pet, Long> { List<Pet> findByName(String name); }
class Sold { final Object item; Sold(Object item) { this.item = item; } }
class SoldOut extends RuntimeException { Object item; }
@ConfigurationProperties("shop") class Settings { public void setLimit(int limit) {} void reset() {} }

interface Api { @GetMapping List<Receipt> list(String[] path); }
@RestController class Shop implements Api {
    @Autowired Pets pets;
    @Autowired JdbcOperations jdbc;
    @Autowired ApplicationEventPublisher events;

    public List<Receipt> list(String[] path) {
        String command = path[0];
        //? command -> {<entry java.lang.String>}
        new Secret();
        return List.of(new Receipt());
        //? reachable Receipt.getPrice, Price.cents, Currency.values
        //? unreachable Receipt.print, Secret.getText
    }

    @PostMapping void order(@RequestBody Form form, HttpServletRequest request, Model model) {
        form.lines.get(0).check();
        //? check calls {Line.check}
        //? reachable Form.setLines, Line.setCount, Settings.setLimit
        //? unreachable Form.clear, Settings.reset
        String name = request.getParameter("name");
        //? name -> {<entry java.lang.String>}
        model.addAttribute("banner", new Banner());
        //? reachable Banner.getText
        pets.findByName(name).get(0).feed();
        //? feed calls {Pet.feed}
        pets.findById(1L).get().feed();
        //? feed calls {Pet.feed}
        //? reachable Pet.stamp
        //? unreachable Pet.setName
        jdbc.queryForObject("select", (row, number) -> new Row()).use();
        //? use calls {Row.use}
        jdbc.queryForObject("select", Total.class).add();
        //? add calls {Total.add}
        events.publishEvent(new Sold(new Receipt())); // @published
        throw new SoldOut(); // @thrown
    }

    @ExceptionHandler void failed(SoldOut failure) {}
    //? failure -> {thrown, <entry spring_web.SoldOut>}

    public void unmapped() {}
}
@Component class Jobs {
    @EventListener void on(Sold event) {}
    //? event -> {published, <entry spring_web.Sold>}
    @Scheduled void nightly() {}
}
class NoBean {
    @Scheduled void nightly() {}
    //? reachable Jobs.nightly
    //? unreachable Shop.unmapped, NoBean.nightly
}
class Driver {
    public static void main(String[] args) {
        new Shop().list(new String[] {"a"}).get(0).getPrice().cents();
        new Jobs().nightly();
    }
}
