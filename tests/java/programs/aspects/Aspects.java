package aspects;

import java.lang.annotation.*;
import org.aspectj.lang.*;
import org.aspectj.lang.annotation.*;
import org.springframework.beans.factory.annotation.*;
import org.springframework.stereotype.*;
import org.springframework.web.bind.annotation.*;

//! stubs
// A method that a pointcut matches calls the advice, which sees its result and can replace it.
@Retention(RetentionPolicy.RUNTIME) @interface Cached {}
class Item {}
@Service class Stock {
    @Cached Item findItem() { return new Item(); } // @found
    Item findOther() { return new Item(); } // @other
    @Cached Item count() { return new Item(); } // @counted
}
@Aspect class Cache {
    @Pointcut("execution(* aspects..*.find*(..))") void finders() {}

    @Around("finders() && (@annotation(aspects.Cached) || within(elsewhere..*))")
    Object around(ProceedingJoinPoint call) {
        Item result = (Item) call.proceed();
        //? result -> {found}
        return new Item(); // @cached
    }
}
@RestController class Shop {
    @Autowired Stock stock;

    @GetMapping void show() {
        Item advised = stock.findItem(), plain = stock.findOther(), counted = stock.count();
        //? advised -> {found, cached}
        //? plain -> {other}
        //? counted -> {counted}
    }
}
class Driver {
    public static void main(String[] args) { new Cache().around(new Stock()::findItem); }
}
