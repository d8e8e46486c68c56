package jax_rs;

import jakarta.ws.rs.*;
import jakarta.ws.rs.ext.*;

//! stubs
// Resources, with annotations on an interface, a sub-resource and a provider.
class Isbn { static Isbn valueOf(String text) { return null; } }
class Book { public String getTitle() { return ""; } public void burn() {} }
class Missing extends RuntimeException {}
@Path("books") interface Shelf { @GET Book find(@QueryParam("isbn") Isbn isbn); }
class Books implements Shelf {
    @QueryParam("language") String language;

    public Book find(Isbn isbn) {
        String asked = language;
        //? asked -> {<entry java.lang.String>}
        return new Book();
    }

    @Path("reviews") public Object reviews() { return new Reviews(); } // @reviews
    public void reindex() {}
}
class Reviews {
    @GET public void list() { Object self = this; }
    //? self -> {reviews}
}
class Drafts { @GET public void list() {} }
@Provider class Errors implements ExceptionMapper<Missing> {
    public Object toResponse(Missing missing) { return null; }
    //? reachable Errors.toResponse, Isbn.valueOf, Book.getTitle
    //? unreachable Books.reindex, Drafts.list, Book.burn
}
class Driver {
    public static void main(String[] args) {
        new Books().find(Isbn.valueOf("1")).getTitle();
        ((Reviews) new Books().reviews()).list();
    }
}
