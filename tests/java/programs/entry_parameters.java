package entry_parameters;

import java.util.*;

//! jdk
//! entry Report.write
// What an entry receives can be used: elements, fields, and the results of a type that nothing implements.
interface Source { Cell next(); }
class Cell { void print() {} }
class Options { Cell title; }
class Report {
    static void write(List<Cell> cells, Map<String, Cell[]> rows, Source source, Options options, Optional<Cell> last) {
        cells.get(0).print();
        //? print calls {Cell.print}
        rows.get("first")[0].print();
        //? print calls {Cell.print}
        source.next().print();
        //? print calls {Cell.print}
        options.title.print();
        //? print calls {Cell.print}
        last.get().print();
        //? print calls {Cell.print}
    }

    static void erase() {}
    //? unreachable Report.erase
}
class Driver {
    public static void main(String[] args) {
        Options options = new Options();
        Cell cell = options.title = new Cell();
        Report.write(List.of(cell), Map.of("first", new Cell[] {cell}), () -> cell, options, Optional.of(cell));
    }
}
