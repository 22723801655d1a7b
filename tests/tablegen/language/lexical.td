/* Comments /* nest */ and may hold "quotes, [{ and ünïcödé. */
#define ON
#ifdef ON // A comment may follow.
def Live;
  #ifndef ON
    Anything goes here: " [{ '
    #define NEVER
    #ifdef ON
    #else
    #endif
  #else
def LiveElse;
  #endif
#else
def Dead;
#endif
/* So may one lead. */ #ifdef NEVER
def AlsoDead;
#endif

def Literals {
  list<int> numbers = [0x1F, +3, -4, 007, 0xFFFFFFFFFFFFFFFF, -9223372036854775808, true, false,];
  string escapes = "\t\n\"\'\\ // no comment";
  code block = [{ if (a[0]) { return "}"; } // kept
#ifdef kept too
  }];
  string notADirective = "a" #ifdef ;
}
