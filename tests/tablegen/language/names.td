// NAME, paste, and global names as text.
class Named { string own = NAME; }
class Derived : Named { string again = NAME # "!"; }
def Global;
defvar Suffix = "value";

multiclass M<string arg> {
  def _prefixed : Derived { string outer = NAME; }
  def "" : Named;
  def before_ # NAME : Named;
  defvar mentioned = "via_" # NAME;
  def mentioned : Named;
  def _ # arg : Named;
  def !if(1, "_folded", NAME) : Named;
}
multiclass N<string arg> : M<arg # "2"> { defm _in : M<arg>; defm x # NAME : M<arg>; }
defm A : N<"q">;
defm : M<"anonymous">;

def Pastes {
  string literal = "a" # Global # Suffix # undefined;
  string left = Suffix # "b";
  string numbers = 1 # 2 # 0b11;
  string trailing = "a" #;
  string adjacent = "a" "b";
  list<int> lists = [1] # [2, 3];
}
def Suffix # 1;
def 2nd;
def 0_x { dag d = (2nd 2nd); }
def Valued { Named value = Named<>; }
