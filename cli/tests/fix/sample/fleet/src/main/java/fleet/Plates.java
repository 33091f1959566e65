package fleet;

public class Plates {
    public static String tidy(String plate) {
        return plate.strip();
    }

    public static long next(long serial) {
        return serial + 1;
    }

    public static int first(byte[] code) {
        return code[0];
    }
}
