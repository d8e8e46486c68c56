package builders;

//! jdk
// All builders share the code of `append`, yet each call gives back only its own receiver.
class Main {
    public static void main(String[] args) {
        StringBuilder left = new StringBuilder();  // @left
        StringBuffer right = new StringBuffer();   // @right
        StringBuilder other = new StringBuilder(); // @other
        StringBuilder fromLeft = left.append("a").append(1).reverse();
        StringBuffer fromRight = right.append("b").insert(0, 'c');
        StringBuilder fromOther = other.append("d");
        //? fromLeft -> {left}
        //? fromRight -> {right}
        //? fromOther -> {other}
    }
}
